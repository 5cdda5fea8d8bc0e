import importlib
import pkgutil

import pytest

from assay.bsl import DIALECTS, ErrorKind, Session, compile_module
from assay.bsl.declare import constructor, global_function, global_type, method
from assay.bsl.library import xml_reader
from assay.bsl.library.standard import STANDARD
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import BslObject, Ref
from assay.infobase.platform import PLATFORM


@global_function("Удвоить")
def double_number(number: int) -> int:
    return 2 * number


@global_type("Счетчик")
class Counter(BslObject):
    @staticmethod
    @constructor()
    def create_counter() -> Counter:
        return Counter()

    @method("Прибавить", out=0)
    def increment(self, target: Ref) -> None:
        target.value += 1


def import_submodules(package_name):
    package = importlib.import_module(package_name)
    return [
        importlib.import_module(module.name)
        for module in pkgutil.walk_packages(package.__path__, f"{package_name}.")
    ]


def test_decorated_names_exist_only_in_a_library_that_lists_them():
    source = "А = Удвоить(20); С = Новый Счетчик; С.Прибавить(А);"
    library = Library([double_number, Counter], STANDARD)
    module = Session(library=library).load(compile_module(source, library=library))
    assert module.get_variable("А") == 41
    assert [error.kind for error in compile_module(source).diagnostics] == [ErrorKind.UNKNOWN_FUNCTION]
    assert "прибавить" not in STANDARD.out_parameters


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=repr)
@pytest.mark.parametrize(
    ("library", "package_name", "parent"),
    [(STANDARD, "assay.bsl", None), (PLATFORM, "assay.infobase", STANDARD)],
    ids=["standard", "platform"],
)
def test_library_lists_every_module_that_declares_a_global(library, package_name, parent, dialect):
    # Only the server has `ЧтениеXML`, although it needs no infobase.
    modules = [module for module in import_submodules(package_name) if module is not xml_reader]
    complete = Library([*modules, xml_reader] if parent else modules, parent)

    def collect_names(library):
        tables = library.functions, library.globals, library.types
        return [{entry.name for entry in table.list_entries(dialect)} for table in tables]

    assert collect_names(library) == collect_names(complete)
