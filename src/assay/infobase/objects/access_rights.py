"""Reports the roles and rights of the session. No right is enforced.

The infobase has no users, so the session has the configuration's default roles. If there are none, it has
all rights.
"""

from dataclasses import dataclass
from functools import cache
from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.errors import BslError, Unsupported
from assay.bsl.runtime import messages
from assay.bsl.runtime.values import Value
from assay.core import limits
from assay.core.files import read_bytes
from assay.infobase.metadata.project import Project
from assay.infobase.objects.environment import AnonymousUser
from assay.infobase.objects.metadata_types import MetadataObject
from assay.infobase.objects.project_metadata import ProjectObject
from assay.infobase.objects.session_functions import is_privileged
from assay.infobase.storage.database import get_infobase
lazy from assay.infobase.metadata.sources.xml_files import get_text, parse_xml

_RIGHT_NAMES: Final = """
    Чтение/Read Добавление/Insert Изменение/Update Удаление/Delete Просмотр/View Редактирование/Edit
    Проведение/Posting ОтменаПроведения/UndoPosting Использование/Use Получение/Get Установка/Set Старт/Start
    Выполнение/Execute ВводПоСтроке/InputByString УправлениеИтогами/TotalsControl Вывод/Output
    ИнтерактивноеДобавление/InteractiveInsert ИнтерактивноеУдаление/InteractiveDelete
    ИнтерактивнаяПометкаУдаления/InteractiveSetDeletionMark ИнтерактивноеПроведение/InteractivePosting
    ИнтерактивноеСнятиеПометкиУдаления/InteractiveClearDeletionMark ИнтерактивныйСтарт/InteractiveStart
    ИнтерактивноеУдалениеПомеченных/InteractiveDeleteMarked ИнтерактивноеВыполнение/InteractiveExecute
    ИнтерактивноеПроведениеНеОперативное/InteractivePostingRegular ИнтерактивнаяАктивация/InteractiveActivate
    ИнтерактивнаяОтменаПроведения/InteractiveUndoPosting МонопольныйРежим/ExclusiveMode
    ИнтерактивноеИзменениеПроведенных/InteractiveChangeOfPosted АктивныеПользователи/ActiveUsers
    Администрирование/Administration АдминистрированиеДанных/DataAdministration ЖурналРегистрации/EventLog
    АдминистрированиеРасширенийКонфигурации/ConfigurationExtensionsAdministration ВебКлиент/WebClient
    ОбновлениеКонфигурацииБазыДанных/UpdateDataBaseConfiguration СохранениеДанныхПользователя/SaveUserData
    ТонкийКлиент/ThinClient ТолстыйКлиент/ThickClient МобильныйКлиент/MobileClient Automation/Automation
    ВнешнееСоединение/ExternalConnection ИнтерактивноеОткрытиеВнешнихОтчетов/InteractiveOpenExtReports
    ИнтерактивноеОткрытиеВнешнихОбработок/InteractiveOpenExtDataProcessors
"""
# The English name of each right, by lower-case name in either language.
_RIGHTS: Final = frozendict(
    (name.lower(), names.partition("/")[2]) for names in _RIGHT_NAMES.split() for name in names.split("/")
)


@dataclass(frozen=True, slots=True)
class _Role:
    # The file omits the values that equal this default.
    grants_by_default: bool
    # By the object's English full name and the right.
    values: dict[tuple[str, str], bool]


@global_function("РольДоступна", "IsInRole")
def has_role(role: Value) -> bool:
    project = get_infobase().configuration.project
    name = role.name if isinstance(role, ProjectObject) and role.kind == "Role" else role
    if project is None or not (roles := _list_default_roles(project)):
        raise Unsupported("РольДоступна in a configuration without default roles")
    if type(name) is not str or (definition := project.find_object("Role", name)) is None:
        raise messages.ARGUMENT_VALUE(1)
    return definition.name in roles


@global_function("ПравоДоступа", "AccessRight")
def has_access_right(right: str, target: MetadataObject, subject: Value = None, attribute: str = "") -> bool:
    """`subject` is a user or a role. The default is the session, which has all rights if privileged."""
    project = get_infobase().configuration.project
    if project is None or not isinstance(target, ProjectObject) or (subject is None and is_privileged()):
        return True
    if isinstance(subject, ProjectObject) and subject.kind == "Role":
        names = [subject.name]
    elif not isinstance(subject, AnonymousUser | None):
        raise messages.ARGUMENT_TYPE(3)
    elif not (names := _list_default_roles(project)):
        return True
    if right.lower() not in _RIGHTS:
        raise Unsupported(f"the access right {right}")
    if attribute or (target.parent and target.parent.parent):
        raise Unsupported("the access rights to a part of a metadata object")
    key = f"{target.kind}.{target.name}", _RIGHTS[right.lower()]
    roles = (_read_role(project, name) for name in names)
    return any(role.values.get(key, role.grants_by_default) for role in roles)


@global_function("ВыполнитьПроверкуПравДоступа", "VerifyAccessRights")
def verify_access_right(right: str, target: MetadataObject, attribute: str = "") -> None:
    if not has_access_right(right, target, None, attribute):
        raise BslError("Нарушение прав доступа!")


def _list_default_roles(project: Project) -> list[str]:
    return [full_name.partition(".")[2] for full_name in project.root.get_list("DefaultRoles")]


@cache
def _read_role(project: Project, name: str) -> _Role:
    """Read the role from the configuration, then add the rights that each extension gives it."""
    grants_by_default, values = False, {}
    for directory in project.directories:
        for file_name in ("Ext/Rights.xml", "Rights.rights"):
            if (path := directory / "Roles" / name / file_name).is_file():
                root = parse_xml(read_bytes(path, limits.XML_FILE_BYTES), path)
                grants_by_default |= get_text(root.find("setForNewObjects")) == "true"
                for element in root.iterfind("object"):
                    for entry in element.iterfind("right"):
                        key = get_text(element.find("name")), get_text(entry.find("name"))
                        values[key] = get_text(entry.find("value")) == "true"
    return _Role(grants_by_default, values)
