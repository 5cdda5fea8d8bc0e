"""A fake `1cv8` that accepts the same commands and files, and runs the modules on the embedded engine.

It shows that Assay's side of the protocol is complete and consistent, but nothing about real 1C.
"""

import pickle
import re
import sys
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

from onec_dump import parse_dump

from assay.bsl import ONEC, BslError, LimitExceeded, Limits, Module, Session, compile_module
from assay.bsl.declare import constructor, getter, global_function, global_property, global_type, method
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.structure import Structure
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import BslObject, Cell
from assay.core.loading import Document
from assay.infobase.metadata.model import Kind
from assay.infobase.platform import PLATFORM
from assay.infobase.storage.access_log import AccessKind, AccessLog
from assay.infobase.storage.database import Infobase
from assay.infobase.template import InfobaseTemplate

VERSION = "8.3.27.1000"
STORAGE = {
    Kind.CATALOG: "Reference",
    Kind.DOCUMENT: "Document",
    Kind.ENUM: "Enum",
    Kind.CONSTANT: "Const",
    Kind.CHARACTERISTICS: "Chrc",
    Kind.ACCOUNTS: "Acc",
    Kind.INFORMATION: "InfoRg",
    Kind.ACCUMULATION: "AccumRg",
    Kind.ACCOUNTING: "AccRg",
}
TESTS = "DataProcessors/Тесты/Ext/ObjectModule.bsl"
CLIENT = "Ext/ManagedApplicationModule.bsl"


def get_storage_name(table):
    table = table.parent or table
    return f"{STORAGE[table.kind]}{table.id}"


def get_module_title(name):
    return f"Обработка.{name}.МодульОбъекта" if name == "Тесты" else f"ОбщийМодуль.{name}.Модуль"


class TechLog(AccessLog):
    def __init__(self, server):
        super().__init__()
        self.events = []
        self.query_line = next(line.strip() for line in server.splitlines() if ".Выполнить(" in line)

    def add_access(self, operation, tables, detail=""):
        running = get_context().running_module.name
        stack = ["AssayServer", "Тесты", "КодКандидата"]
        frames = [
            f"{get_module_title(name)} : 1 : КодКандидата.Вызов();" for name in stack[: stack.index(running)]
        ]
        context = "\n\t".join([*frames, f"{get_module_title(running)} : 2 : {self.query_line}"])
        verb = "INSERT INTO" if operation is AccessKind.WRITE else "SELECT\nID\nFROM"
        header = "00:01.000001-1,SDBL,3,process=1cv8,Trans=0"
        self.events.append(f"{header},Func=HoldConnection,Context='{context}'")
        self.events.append(
            f"{header},Sdbl='{verb} {', '.join(map(get_storage_name, tables))}',Rows=0,Context='{context}'"
        )

    def add_rows(self, row_count):
        if self._counts_rows and self.events:
            self.events[-1] = re.sub(
                r"Rows=(\d+)", lambda match: f"Rows={int(match[1]) + row_count}", self.events[-1]
            )


def require_file_access(path):
    if get_context().host.safe:
        raise BslError("Установлен безопасный режим. Выполнение операции запрещено")
    return Path(path)


@global_type("ЧтениеТекста")
class Reader(BslObject):
    @staticmethod
    @constructor()
    def create(path: str, encoding: str) -> Reader:
        instance = Reader()
        instance.lines = require_file_access(path).read_text("utf-8-sig").splitlines()
        return instance

    @method("ПрочитатьСтроку")
    def read_line(self) -> str:
        return self.lines.pop(0)

    @method("Закрыть")
    def close(self) -> None:
        self.lines.clear()


@global_type("ЗаписьТекста")
class Writer(BslObject):
    @staticmethod
    @constructor()
    def create(path: str, encoding: str) -> Writer:
        instance = Writer()
        instance.file = require_file_access(path).open("w", encoding="utf-8-sig")
        return instance

    @method("Записать")
    def write(self, text: str) -> None:
        self.file.write(text)

    @method("Закрыть")
    def close(self) -> None:
        self.file.close()


@global_type("ОбработкиМенеджер")
class Processors(BslObject):
    @getter("Тесты")
    def get_tests(self) -> Processors:
        return self

    @method("Создать")
    def create_processor(self) -> Module:
        return get_context().load(get_context().host.tests)


@global_property("Обработки")
def get_processors() -> Processors:
    return Processors()


@global_property("ПараметрЗапуска")
def get_launch_parameter() -> str:
    return get_context().host.parameter


@global_function("УдалитьФайлы")
def delete_files(path: str) -> None:
    require_file_access(path).unlink()


@global_function("УстановитьБезопасныйРежим")
def set_safe_mode(safe: bool) -> None:
    # In 1C, a method can undo only its own calls.
    if get_context().running_module.name == "AssayServer":
        get_context().host.safe = safe


@global_function("УстановитьОтключениеБезопасногоРежима")
def disable_safe_mode(disabled: bool) -> None:
    get_context().host.safe = not disabled


@global_function("ПолучитьСтруктуруХраненияБазыДанных")
def get_storage_structure() -> Array:
    tables = [table for table in get_context().host.configuration.tables if not table.parent]
    return Array(
        [
            Structure.create_instance(
                "ИмяТаблицыХранения, Метаданные", get_storage_name(table), table.full_name
            )
            for table in tables
        ]
    )


LIBRARY = Library(
    [
        Reader,
        Writer,
        Processors,
        get_processors,
        get_launch_parameter,
        delete_files,
        set_safe_mode,
        disable_safe_mode,
        get_storage_structure,
    ],
    PLATFORM,
)


def compile_modules(files):
    common = {
        path.split("/")[1]: text for path, text in files.items() if re.match(r"CommonModules/.*bsl", path)
    }
    return {
        name: compile_module(text, ONEC, name, library=LIBRARY, modules=common, state=name not in common)
        for name, text in {**common, "Тесты": files[TESTS], "Приложение": files[CLIENT]}.items()
    }


def load_template(files):
    return InfobaseTemplate(Document(Path("dump"), "", parse_dump(files)))


def check_modules(files):
    lines = []
    for name, program in compile_modules(files).items():
        for error in program.diagnostics:
            lines += [
                f"{{{get_module_title(name)}({error.line},{error.column})}}: {error.message}",
                "<<?>> (Проверка: Сервер)",
            ]
    return (101, "\n".join(lines)) if lines else (0, "Синтаксических ошибок не обнаружено!")


def run_session(infobase, launch_parameter, directory):
    files = infobase["applied"]
    template, programs = load_template(files), compile_modules(files)
    host = Infobase(template.configuration, infobase.get("rows") or template.empty_image)
    host.log = TechLog(files["CommonModules/AssayServer/Ext/Module.bsl"])
    host.safe, host.parameter, host.tests = False, launch_parameter, programs.pop("Тесты")
    session = Session(ONEC, Limits(300_000_000), library=LIBRARY, host=host)
    with closing(host.connection):
        try:
            *_, client = map(session.load, programs.values())
            client.call("ПередНачаломРаботыСистемы", [Cell(False)])
        except LimitExceeded as error:
            is_overflow = error.limit == "depth"
            return 1, "Переполнение стека встроенного языка на сервере" if is_overflow else str(error)
        infobase["rows"] = host.connection.serialize()
    if (directory / "logcfg.xml").exists():
        location = ElementTree.parse(directory / "logcfg.xml").find("{*}log").get("location")
        (log := Path(location, "1cv8_7", "26071512.log")).parent.mkdir()
        log.write_text("\n".join(host.log.events), "utf-8-sig")
    return 0, ""


def execute_command(arguments, directory):
    def get_option(flag):
        return arguments[arguments.index(flag) + 1]

    if arguments[0] == "CREATEINFOBASE":
        Path(re.match("File=([^;]*)", arguments[1])[1], "1Cv8.1CD").write_bytes(pickle.dumps({}))
        return 0, "Создание информационной базы успешно завершено"
    file = Path(get_option("/F"), "1Cv8.1CD")
    infobase, outcome = pickle.loads(file.read_bytes()), (0, "")
    if "/LoadConfigFromFiles" in arguments:
        dump = Path(get_option("/LoadConfigFromFiles"))
        paths = [path for path in dump.rglob("*") if path.is_file()]
        infobase["loaded"] = {
            path.relative_to(dump).as_posix(): path.read_text("utf-8-sig") for path in paths
        }
    if "/UpdateDBCfg" in arguments:
        infobase["applied"] = infobase["loaded"]
    if "/CheckModules" in arguments:
        outcome = check_modules(infobase["loaded"])
    if arguments[0] == "ENTERPRISE":
        outcome = run_session(infobase, get_option("/C"), directory)
    file.write_bytes(pickle.dumps(infobase))
    return outcome


def main(arguments, directory):
    """Return the exit code and the standard output."""
    if arguments == ["--version"]:
        return 0, VERSION
    code, output = execute_command(arguments, directory)
    Path(arguments[arguments.index("/Out") + 1]).write_text(output, "utf-8-sig")
    return code, ""


if __name__ == "__main__":
    exit_code, stdout = main(sys.argv[1:], Path.cwd())
    print(stdout)
    sys.exit(exit_code)
