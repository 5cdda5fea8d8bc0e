"""The BSL types of `Метаданные`, and the enumerations of its properties."""

from collections.abc import Callable, Iterable
from typing import Final

from assay.bsl.declare import global_type, method
from assay.bsl.errors import Unsupported
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime.values import Value
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.named_collection import NamedCollection

# Pairs of a `Русское/English` property name and a factory, which is called on first access.
type Properties = Iterable[tuple[str, Callable[[], Value]]]

FILL_CHECKING: Final = Enumeration(
    "ПроверкаЗаполнения", "FillChecking", "НеПроверять DontCheck", "ВыдаватьОшибку ShowError"
)
AUTO_CHANGE_RECORD: Final = Enumeration(
    "АвтоРегистрацияИзменений", "AutoChangeRecord", "Запретить Deny", "Разрешить Allow"
)
PREDEFINED_DATA_UPDATE: Final = Enumeration(
    "ОбновлениеПредопределенныхДанных",
    "PredefinedDataUpdate",
    "Авто Auto",
    "ОбновлятьАвтоматически AutoUpdate",
    "НеОбновлятьАвтоматически DontAutoUpdate",
)
BSL_GLOBALS: Final = (FILL_CHECKING, AUTO_CHANGE_RECORD, PREDEFINED_DATA_UPDATE)

_COMPATIBILITY_VERSIONS: Final = (
    "8_1",
    "8_2_13",
    "8_2_16",
    *(f"8_3_{release}" for release in range(1, 28)),
    "8_5_1",
)
# The enumerations of `Метаданные.СвойстваОбъектов`. Each is defined by `Русское/English` and its values.
PROPERTY_ENUMS: Final = {
    names.partition("/")[0]: Enumeration(*names.split("/"), *values.split(", "))
    for names, values in {
        "ВидРегистраНакопления/AccumulationRegisterType": "Обороты Turnovers, Остатки Balance",
        "РежимЗаписиРегистра/RegisterWriteMode": "Независимый Independent, "
        "ПодчинениеРегистратору RecorderSubordinate",
        "ПериодичностьРегистраСведений/InformationRegisterPeriodicity": "Непериодический Nonperiodical, "
        "ПозицияРегистратора RecorderPosition, Секунда Second, День Day, Месяц Month, "
        "Квартал Quarter, Год Year",
        "ВидИерархии/HierarchyType": "ИерархияГруппИЭлементов HierarchyFoldersAndItems, "
        "ИерархияЭлементов HierarchyOfItems",
        "Проведение/Posting": "Разрешить Allow, Запретить Deny",
        "ОперативноеПроведение/RealTimePosting": "Разрешить Allow, Запретить Deny",
        "УдалениеДвижений/RegisterRecordsDeletion": "УдалятьАвтоматически AutoDelete, "
        "НеУдалятьАвтоматически AutoDeleteOff, "
        "УдалятьАвтоматическиПриОтменеПроведения AutoDeleteOnUnpost",
        "ЗаписьДвиженийПриПроведении/RegisterRecordsWritingOnPost": "ЗаписыватьВыбранные WriteSelected, "
        "ЗаписыватьМодифицированные WriteModified",
        "ТипНомераДокумента/DocumentNumberType": "Число Number, Строка String",
        "ТипКодаСправочника/CatalogCodeType": "Число Number, Строка String",
        "ПериодичностьНомераДокумента/DocumentNumberPeriodicity": "Непериодический Nonperiodical, "
        "Год Year, "
        "Квартал Quarter, "
        "Месяц Month, "
        "День Day",
        "СерииКодовСправочника/CatalogCodesSeries": "ВоВсемСправочнике WholeCatalog, "
        "ВПределахПодчинения WithinSubordination, "
        "ВПределахПодчиненияВладельцу WithinOwnerSubordination",
        "ОсновноеПредставлениеСправочника/CatalogMainPresentation": "ВВидеКода AsCode, "
        "ВВидеНаименования AsDescription",
        "ИспользованиеПодчинения/SubordinationUse": "Элементам ToItems, "
        "Группам ToFolders, "
        "ГруппамИЭлементам ToFoldersAndItems",
        "ИспользованиеРеквизита/AttributeUse": "ДляЭлемента ForItem, "
        "ДляГруппы ForFolder, "
        "ДляГруппыИЭлемента ForFolderAndItem",
        "Индексирование/Indexing": "НеИндексировать DontIndex, "
        "Индексировать Index, "
        "ИндексироватьСДопУпорядочиванием IndexWithAdditionalOrder",
        "ВариантВстроенногоЯзыка/ScriptVariant": "Английский English, Русский Russian",
        "РежимУправленияБлокировкойДанныхПоУмолчанию/DefaultDataLockControlMode": "Автоматический Automatic, "
        "Управляемый Managed, "
        "АвтоматическийИУправляемый AutomaticAndManaged",
        "ПовторноеИспользованиеВозвращаемыхЗначений/ReturnValuesReuse": "НеИспользовать DontUse, "
        "НаВремяВызова DuringRequest, "
        "НаВремяСеанса DuringSession",
        "АвтоИспользованиеОбщегоРеквизита/CommonAttributeAutoUse": "Использовать Use, НеИспользовать DontUse",
        "ИспользованиеОбщегоРеквизита/CommonAttributeUse": "Авто Auto, "
        "Использовать Use, "
        "НеИспользовать DontUse",
        "РазделениеДанныхОбщегоРеквизита/CommonAttributeDataSeparation": "Разделять Separate, "
        "НеИспользовать DontUse",
        "ИспользованиеРазделяемыхДанныхОбщегоРеквизита/CommonAttributeSeparatedDataUse": "Независимо "
        "Independently, "
        "НезависимоИСовместно IndependentlyAndSimultaneously",
        "ПринадлежностьОбъекта/ObjectBelonging": "Собственный Native, Заимствованный Adopted",
        "ТипМакета/TemplateType": "ТабличныйДокумент SpreadsheetDocument, "
        "ТекстовыйДокумент TextDocument, "
        "ДвоичныеДанные BinaryData, "
        "HTMLДокумент HTMLDocument, "
        "ActiveDocument ActiveDocument, "
        "ГеографическаяСхема GeographicalSchema, "
        "ГрафическаяСхема GraphicalSchema, "
        "СхемаКомпоновкиДанных DataCompositionSchema, "
        "МакетОформленияКомпоновкиДанных DataCompositionAppearanceTemplate, "
        "ВнешняяКомпонента AddIn",
        "РежимСовместимости/CompatibilityMode": "НеИспользовать DontUse, "
        + ", ".join(f"Версия{version} Version{version}" for version in _COMPATIBILITY_VERSIONS),
    }.items()
}


@global_type("КоллекцияОбъектовМетаданных", "MetadataObjectCollection")
class MetadataCollection(NamedCollection):
    __slots__ = ()

    @method("Содержит", "Contains")
    def contains_item(self, item: Value) -> bool:
        return item in self.items


@global_type("ОбъектМетаданных", "MetadataObject")
class MetadataObject(PlatformObject):
    __slots__ = ("_cache", "_factories", "full_name", "name", "parent")

    unsupported_members = (
        "Версия КоличествоУровней ОграничиватьКоличествоУровней ТипКода ТипНомера Формы Макеты "
        "Команды Автонумерация КонтрольУникальности СерииКодов ПериодичностьНомера ОперативноеПроведение "
        "УдалениеДвижений ЗаписьДвиженийПриПроведении Индексирование "
        "Использование Ведущее ПроверкаЗаполнения ЗначениеЗаполнения Подсказка Формат ОсновнойОтбор "
        "Балансовый ПризнакиУчета ПредставлениеОбъекта ПредставлениеСписка ОсновноеПредставление "
        "ВводитсяНаОсновании ВводПоСтроке СтандартныеТабличныеЧасти МаскаКода ПризнакиУчетаСубконто "
        "ПолучитьИменаПредопределенных() РасширениеКонфигурации() ЕстьИзмененияРасширениямиКонфигурации()"
    )

    def __init__(self, name: str, full_name: str, parent: Value, properties: Properties = ()) -> None:
        self.name, self.full_name, self.parent = name, full_name, parent
        all_properties: Properties = [
            ("Имя/Name", lambda: name),
            ("Синоним/Synonym", lambda: name),
            ("Комментарий/Comment", str),
            *properties,
        ]
        self._factories = {
            key: factory for names, factory in all_properties for key in names.lower().split("/")
        }
        self._cache: dict[Callable[[], Value], Value] = {}

    def get_member(self, key: str, name: str) -> Value:
        factory = self._factories.get(key)
        if factory is None:
            if name.isascii():
                raise Unsupported(f"ОбъектМетаданных.{name}")
            return super().get_member(key, name)
        if factory not in self._cache:
            self._cache[factory] = factory()
        return self._cache[factory]

    def get_presentation(self) -> str:
        return self.name

    @method("Представление", "Presentation")
    def get_display_name(self) -> str:
        return self.get_presentation()

    @method("ПолноеИмя", "FullName")
    def get_full_name(self) -> str:
        return self.full_name

    @method("Родитель", "Parent")
    def get_parent(self) -> Value:
        return self.parent


@global_type("ПеречислимыеСвойстваОбъектовМетаданных", "MetadataObjectEnumeratedProperties")
class EnumeratedProperties(PlatformObject):
    __slots__ = ()

    def get_member(self, key: str, name: str) -> Value:
        for enumeration in PROPERTY_ENUMS.values():
            if key in (enumeration.value_type.name.lower(), enumeration.value_type.english.lower()):
                return enumeration
        raise Unsupported(f"Метаданные.СвойстваОбъектов.{name}")
