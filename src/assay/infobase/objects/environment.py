"""What server code can learn about where it runs.

The answers describe an external connection to a file infobase on Linux that has no users. They are constant,
so that a verdict does not depend on the machine.
"""

from collections.abc import Iterator
from typing import Final
lazy from uuid import NAMESPACE_OID, uuid5

from assay.bsl.declare import constructor, getter, global_function, global_property, global_type, method
from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.array import Array
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.uuids import Uuid
from assay.bsl.runtime.context import get_context
from assay.bsl.runtime.values import Value
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.metadata_types import MetadataObject
from assay.infobase.objects.property_records import PropertyRecord
from assay.infobase.storage.database import get_infobase

PLATFORM_VERSION: Final = "8.3.27.1859"
_USER_ROLES_CLASS_ID: Final = "d6d05c81-8b72-4eef-96d3-f795c1424c29"
_COMPUTER_NAME: Final = "assay"
_PLATFORM_TYPE: Final = Enumeration(
    "ТипПлатформы",
    "PlatformType",
    *("Linux_x86_64", "Linux_x86", "Linux_ARM64", "Linux_E2K", "Windows_x86", "Windows_x86_64"),
    *("MacOS_x86", "MacOS_x86_64", "Android_ARM", "Android_ARM_64", "Android_x86", "Android_x86_64"),
    *("iOS_ARM", "iOS_ARM_64", "WinRT_ARM", "WinRT_x86", "WinRT_x86_64"),
)
BSL_GLOBALS: Final = (
    _PLATFORM_TYPE,
    Enumeration(
        "СостояниеФоновогоЗадания",
        "BackgroundJobState",
        *("Активно Active", "Завершено Completed", "ЗавершеноАварийно Failed", "Отменено Canceled"),
    ),
    Enumeration(
        "РежимЗапускаКлиентскогоПриложения",
        "ClientRunMode",
        *("Авто Auto", "ОбычноеПриложение OrdinaryApplication", "УправляемоеПриложение ManagedApplication"),
    ),
    Enumeration(
        "ИсточникРасширенийКонфигурации",
        "ConfigurationExtensionsSource",
        *("БазаДанных Database", "СеансАктивные SessionApplied", "СеансОтключенные SessionDisabled"),
    ),
    Enumeration(
        "РежимТранзакцииЗаписиЖурналаРегистрации",
        "EventLogEntryTransactionMode",
        *("Независимая Independent", "Транзакционная Transactional"),
    ),
)


@global_type("СистемнаяИнформация", "SystemInfo")
class SystemInfo(PropertyRecord):
    __slots__ = ()

    defaults = frozendict(
        {
            "ВерсияПриложения/AppVersion": PLATFORM_VERSION,
            "ТипПлатформы/PlatformType": _PLATFORM_TYPE.values[0],
            "ВариантПриложения/AppVariant": "",
            "ИнформацияПрограммыПросмотра/UserAgentInformation": "",
        }
    )
    is_read_only = True
    unsupported_members = (
        "ВерсияОС OSVersion ИдентификаторКлиента ClientID ОперативнаяПамять RAM Процессор Processor"
    )

    @staticmethod
    @constructor()
    def create_instance() -> SystemInfo:
        return SystemInfo()


@global_type("ПользовательИнформационнойБазы", "InfoBaseUser")
class AnonymousUser(PropertyRecord):
    """The user of an infobase whose list of users is empty."""

    __slots__ = ()

    defaults = frozendict(
        {
            "Имя/Name": "",
            "ПолноеИмя/FullName": "",
            "УникальныйИдентификатор/UUID": Uuid(0),
            "Язык/Language": None,
        }
    )
    is_read_only = True
    unsupported_members = (
        "Роли Roles Пароль Password ПарольУстановлен PasswordIsSet СохраняемоеЗначениеПароля "
        "StoredPasswordValue АутентификацияСтандартная StandardAuthentication АутентификацияОС "
        "OSAuthentication АутентификацияOpenID OpenIDAuthentication АутентификацияOpenIDConnect "
        "OpenIDConnectAuthentication АутентификацияТокеномДоступа AccessTokenAuthentication ПользовательОС "
        "OSUser ЗапрещеноИзменятьПароль CannotChangePassword ЗапрещеноВосстанавливатьПароль "
        "CannotRecoveryPassword ПоказыватьВСпискеВыбора ShowInList РежимЗапуска RunMode ОсновнойИнтерфейс "
        "DefaultInterface РазделениеДанных DataSeparation ЗащитаОтОпасныхДействий UnsafeOperationProtection "
        "АдресЭлектроннойПочты Email ДатаУстановкиПароля PasswordSettingDate Записать() Write() Удалить() "
        "Delete()"
    )

    def get_presentation(self) -> str:
        return ""


@global_type("РолиПользователя", "UserRoles")
class UserRoles(PlatformObject):
    __slots__ = ("_roles",)

    unsupported_members = "Удалить() Delete() Очистить() Clear()"

    def __init__(self) -> None:
        self._roles: dict[MetadataObject, None] = {}

    def __iter__(self) -> Iterator[Value]:
        return iter(list(self._roles))

    @method("Добавить", "Add")
    def add_role(self, role: MetadataObject) -> None:
        self._roles[role] = None

    @method("Содержит", "Contains")
    def contains_role(self, role: MetadataObject) -> bool:
        return role in self._roles

    def to_internal_text(self) -> str:
        """Library code reads a role's UUID from this text. Here the UUID is derived from the role's name."""
        identifiers = "".join(f",{uuid5(NAMESPACE_OID, role.name)}" for role in self._roles)
        return f'"#",{_USER_ROLES_CLASS_ID},\n{{{len(self._roles)}{identifiers}}}\n'


class UnsavedUser(AnonymousUser):
    """The result of `СоздатьПользователя`. Only its roles can be changed, and it cannot be written."""

    __slots__ = ()

    defaults = frozendict({**AnonymousUser.defaults, "Роли/Roles": UserRoles})

    def set_member(self, key: str, name: str, value: Value) -> None:
        raise Unsupported(f"ПользовательИнформационнойБазы.{name}")


@global_type("МенеджерПользователейИнформационнойБазы", "InfoBaseUsersManager")
class UsersManager(PlatformObject):
    __slots__ = ()

    @method("СоздатьПользователя", "CreateUser")
    def create_user(self) -> UnsavedUser:
        return UnsavedUser()

    @method("ТекущийПользователь", "CurrentUser")
    def get_current_user(self) -> AnonymousUser:
        return AnonymousUser()

    @method("ПолучитьПользователей", "GetUsers")
    def list_users(self) -> Array:
        return Array()

    @method("НайтиПоИмени", "FindByName")
    def find_by_name(self, name: str) -> Value:
        return None if name else AnonymousUser()

    @method("НайтиПоУникальномуИдентификатору", "FindByUUID")
    def find_by_uuid(self, identifier: Uuid) -> Value:
        return None


@global_type("СеансИнформационнойБазы", "InfoBaseSession")
class SessionInfo(PropertyRecord):
    __slots__ = ()

    defaults = frozendict(
        {
            "ИмяПриложения/ApplicationName": "COMConnection",
            "ИмяКомпьютера/ComputerName": _COMPUTER_NAME,
            "НомерСеанса/SessionNumber": 1,
            "НомерСоединения/ConnectionNumber": 1,
            "Пользователь/User": None,
        }
    )
    is_read_only = True

    @getter("НачалоСеанса", "SessionStarted")
    def get_start_time(self) -> Value:
        return get_context().now

    @method("ПолучитьФоновоеЗадание", "GetBackgroundJob")
    def get_background_job(self) -> Value:
        return None


@global_type("МенеджерРасширенийКонфигурации", "ConfigurationExtensionsManager")
class ExtensionsManager(PlatformObject):
    __slots__ = ()

    unsupported_members = (
        "Создать() Create() ПроверитьВозможностьПримененияВсех() CheckCanApplyAll() ИзменитьПорядок()"
    )

    @method("Получить", "Get")
    def list_extensions(self, criteria: Value = None, source: Value = None) -> Array:
        project = get_infobase().configuration.project
        if project and len(project.directories) > 1:
            raise Unsupported("РасширенияКонфигурации.Получить in a project that has extensions")
        return Array()

    @method("ПолучитьИнформациюОПроблемахПримененияВСеансе", "GetSessionApplicationIssuesInformation")
    def list_issues(self) -> Array:
        return Array()


@global_type("МенеджерФоновыхЗаданий", "BackgroundJobsManager")
class BackgroundJobsManager(PlatformObject):
    """There are no jobs, because starting one is unsupported."""

    __slots__ = ()

    unsupported_members = (
        "Выполнить() Execute() ОжидатьЗавершения() WaitForCompletion() ОжидатьЗавершенияВыполнения() "
        "WaitForExecutionCompletion()"
    )

    @method("ПолучитьФоновыеЗадания", "GetBackgroundJobs")
    def list_jobs(self, criteria: Value = None) -> Array:
        return Array()

    @method("НайтиПоУникальномуИдентификатору", "FindByUUID")
    def find_by_uuid(self, identifier: Uuid) -> Value:
        return None


@global_property("ФоновыеЗадания", "BackgroundJobs")
def get_background_jobs_manager() -> BackgroundJobsManager:
    return BackgroundJobsManager()


@global_property("ПользователиИнформационнойБазы", "InfoBaseUsers")
def get_users_manager() -> UsersManager:
    return UsersManager()


@global_property("РасширенияКонфигурации", "ConfigurationExtensions")
def get_extensions_manager() -> ExtensionsManager:
    return ExtensionsManager()


@global_function("ПолучитьТекущийСеансИнформационнойБазы", "GetCurrentInfoBaseSession")
def get_current_session() -> SessionInfo:
    return SessionInfo()


@global_function("ПолучитьСеансыИнформационнойБазы", "GetInfoBaseSessions")
def list_sessions() -> Array:
    return Array([SessionInfo()])


@global_function("НомерСеансаИнформационнойБазы", "InfoBaseSessionNumber")
@global_function("НомерСоединенияИнформационнойБазы", "InfoBaseConnectionNumber")
def get_session_number() -> int:
    return 1


@global_function("ТекущийРежимЗапуска", "CurrentRunMode")
def get_run_mode() -> Value:
    """Return `Неопределено`: the session has no client application."""
    return None


@global_function("СтрокаСоединенияИнформационнойБазы", "InfoBaseConnectionString")
def get_connection_string() -> str:
    return 'File="/infobase";'


@global_function("ИмяКомпьютера", "ComputerName")
def get_computer_name() -> str:
    return _COMPUTER_NAME


@global_function("ПолучитьРазделительПути", "GetPathSeparator")
@global_function("ПолучитьРазделительПутиСервера", "GetServerPathSeparator")
def get_path_separator() -> str:
    return "/"


@global_function("КонфигурацияИзменена", "ConfigurationChanged")
@global_function("КонфигурацияБазыДанныхИзмененаДинамически", "DataBaseConfigurationChangedDynamically")
def is_configuration_changed() -> bool:
    return False
