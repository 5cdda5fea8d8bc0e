"""The standard settings storages, and the client settings that start-up code saves in them.

The engine has no client, so these settings are only stored.
"""

from copy import copy
from typing import Final

from assay.bsl.declare import constructor, global_type, method
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.library.value_storage import ValueStorage
from assay.bsl.runtime.context import charge_elements
from assay.bsl.runtime.declarations import Library
from assay.bsl.runtime.values import BslType, Value
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.property_records import PropertyRecord
from assay.infobase.objects.session_state import get_session_state

_STORAGE_TYPE: Final = BslType("СтандартноеХранилищеНастроекМенеджер", "StandardSettingsStorageManager")
_OPENING_MODE: Final = Enumeration(
    "РежимОткрытияФормПриложения",
    "ApplicationFormsOpenningMode",
    *("Закладки Tabs", "ОтдельныеОкна SingleWindows"),
)
_INTERFACE_VARIANT: Final = Enumeration(
    "ВариантИнтерфейсаКлиентскогоПриложения",
    "ClientApplicationInterfaceVariant",
    *("Такси Taxi", "Версия8_2 Version8_2"),
)
_PANEL_REPRESENTATION: Final = Enumeration(
    "ОтображениеПанелиРазделов",
    "SectionsPanelRepresentation",
    *("КартинкаИТекст PictureAndText", "Картинка Picture", "Текст Text"),
    *("КартинкаСверхуИТекст PictureOnTopAndText", "КартинкаСлеваИТекст PictureOnLeftAndText"),
)


class SettingsStorage(PlatformObject):
    __slots__ = ("_names",)

    bsl_type = _STORAGE_TYPE
    unsupported_members = (
        "Выбрать() Select() ПолучитьСписок() GetList() ПолучитьОписание() GetDescription() "
        "УстановитьОписание() SetDescription()"
    )

    def __init__(self, name: str, english: str) -> None:
        self._names = name, english

    def declare_in(self, library: Library) -> None:
        library.add_constant(*self._names, self)

    @method("Сохранить", "Save")
    def save_value(
        self, object_key: str, key: str = "", value: Value = None, description: Value = None, user: str = ""
    ) -> None:
        settings = self._get_settings()
        charge_elements(1, len(settings) + 1)
        settings[object_key, key, user] = _copy_value(value)

    @method("Загрузить", "Load")
    def load_value(self, object_key: str, key: str = "", description: Value = None, user: str = "") -> Value:
        return _copy_value(self._get_settings().get((object_key, key, user)))

    @method("Удалить", "Delete")
    def delete_values(self, object_key: str | None, key: str | None, user: str | None) -> None:
        """`Неопределено` matches any key or user."""
        settings, pattern = self._get_settings(), (object_key, key, user)
        for stored_key in list(settings):
            if all(expected in (None, actual) for expected, actual in zip(pattern, stored_key, strict=True)):
                del settings[stored_key]

    def _get_settings(self) -> dict[tuple[str, str, str], Value]:
        return get_session_state().settings.setdefault(self._names[0], {})


def _copy_value(value: Value) -> Value:
    if not isinstance(value, PropertyRecord):
        return ValueStorage(value).get()
    clone = copy(value)
    clone.values = dict(value.values)
    return clone


@global_type("НастройкиКлиентскогоПриложения", "ClientSettings")
class ClientSettings(PropertyRecord):
    __slots__ = ()

    defaults = frozendict(
        {
            "ОтображатьПанелиНавигацииИДействий/ShowNavigationAndActionsPanels": True,
            "ОтображатьПанельРазделов/ShowSectionsPanel": True,
            "РежимОткрытияФормПриложения/ApplicationFormsOpenningMode": _OPENING_MODE.values[0],
            "ВариантИнтерфейсаКлиентскогоПриложения/ClientApplicationInterfaceVariant": (
                _INTERFACE_VARIANT.values[0]
            ),
        }
    )
    unsupported_members = "ВариантМасштабаФормКлиентскогоПриложения ClientApplicationFormScaleVariant"

    @staticmethod
    @constructor()
    def create_instance() -> ClientSettings:
        return ClientSettings()


@global_type("НастройкиКомандногоИнтерфейса", "CommandInterfaceSettings")
class CommandInterfaceSettings(PropertyRecord):
    __slots__ = ()

    defaults = frozendict(
        {"ОтображениеПанелиРазделов/SectionsPanelRepresentation": _PANEL_REPRESENTATION.values[0]}
    )

    @staticmethod
    @constructor()
    def create_instance() -> CommandInterfaceSettings:
        return CommandInterfaceSettings()


@global_type(
    "ГруппаНастройкиСоставаИнтерфейсаКлиентскогоПриложения", "ClientApplicationInterfaceContentSettingsGroup"
)
class PanelGroup(PlatformObject):
    """A group of panels. A program can fill it, but not read it back."""

    __slots__ = ()

    unsupported_members = (
        "Количество() Count() Получить() Get() Вставить() Insert() Удалить() Delete() Очистить() Clear() "
        "Индекс() IndexOf()"
    )

    @staticmethod
    @constructor()
    def create_instance() -> PanelGroup:
        return PanelGroup()

    @method("Добавить", "Add")
    def add_item(self, item: PanelGroup | Panel) -> None:
        pass


@global_type(
    "ЭлементНастройкиСоставаИнтерфейсаКлиентскогоПриложения", "ClientApplicationInterfaceContentSettingsItem"
)
class Panel(PropertyRecord):
    __slots__ = ()

    defaults = frozendict({"Имя/Name": ""})

    @staticmethod
    @constructor()
    def create_instance(name: str) -> Panel:
        panel = Panel()
        panel.values["Имя"] = name
        return panel


@global_type("НастройкиСоставаИнтерфейсаКлиентскогоПриложения", "ClientApplicationInterfaceContentSettings")
class PanelLayout(PropertyRecord):
    __slots__ = ()

    defaults = frozendict.fromkeys(("Лево/Left", "Право/Right", "Верх/Top", "Низ/Bottom"), PanelGroup)
    is_read_only = True

    @staticmethod
    @constructor()
    def create_instance() -> PanelLayout:
        return PanelLayout()


@global_type("НастройкиИнтерфейсаКлиентскогоПриложения", "ClientApplicationInterfaceSettings")
class InterfaceSettings(PropertyRecord):
    __slots__ = ()

    defaults = frozendict()
    unsupported_members = "ПолучитьСостав() GetContent()"

    @staticmethod
    @constructor()
    def create_instance() -> InterfaceSettings:
        return InterfaceSettings()

    @method("УстановитьСостав", "SetContent")
    def set_layout(self, layout: PanelLayout) -> None:
        pass


BSL_GLOBALS: Final = (
    _OPENING_MODE,
    _INTERFACE_VARIANT,
    _PANEL_REPRESENTATION,
    SettingsStorage("ХранилищеОбщихНастроек", "CommonSettingsStorage"),
    SettingsStorage("ХранилищеСистемныхНастроек", "SystemSettingsStorage"),
)
