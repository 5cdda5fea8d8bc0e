"""The properties that `Метаданные` exposes, with the form of their values and the kinds that have them."""

from enum import Enum, auto
from typing import Final, NamedTuple


class ValueForm(Enum):
    TEXT = auto()
    LOCALIZED = auto()
    FLAG = auto()
    NUMBER = auto()
    TYPE = auto()
    OBJECT = auto()
    OBJECTS = auto()
    ENUM = auto()


class PropertyInfo(NamedTuple):
    # The Designer XML tag, which is also the English name.
    tag: str
    form: ValueForm
    # The English name of the enumeration, for `ValueForm.ENUM`.
    enumeration: str


CHARTS: Final = "Catalog ChartOfCharacteristicTypes ChartOfAccounts ChartOfCalculationTypes"
OBJECTS: Final = f"{CHARTS} Document ExchangePlan BusinessProcess Task"
REGISTERS: Final = "InformationRegister AccumulationRegister AccountingRegister CalculationRegister"
NUMBERED: Final = "Document BusinessProcess Task DocumentNumerator"
FIELDS: Final = (
    "Attribute StandardAttribute Dimension Resource CommonAttribute AddressingAttribute AccountingFlag "
    "ExtDimensionAccountingFlag"
)
_LISTS: Final = f"{OBJECTS} {REGISTERS} Enum DocumentJournal FilterCriterion"

# By kinds. An entry is `Русское/Tag:form`, where the form may be the English name of an enumeration.
_PROPERTIES: Final = (
    (
        "Configuration",
        """Версия/Version:TEXT Поставщик/Vendor:TEXT АдресКаталогаОбновлений/UpdateCatalogAddress:TEXT
        ПрефиксИмен/NamePrefix:TEXT КраткаяИнформация/BriefInformation:LOCALIZED
        ПодробнаяИнформация/DetailedInformation:LOCALIZED АвторскиеПрава/Copyright:LOCALIZED
        АдресИнформацииОПоставщике/VendorInformationAddress:LOCALIZED
        АдресИнформацииОКонфигурации/ConfigurationInformationAddress:LOCALIZED
        ОсновнойИнтерфейс/DefaultInterface:OBJECT ОсновнойСтиль/DefaultStyle:OBJECT
        ОсновнойЯзык/DefaultLanguage:OBJECT ОсновныеРоли/DefaultRoles:OBJECTS
        ВариантВстроенногоЯзыка/ScriptVariant:ScriptVariant
        РежимСовместимости/CompatibilityMode:CompatibilityMode""",
    ),
    (
        f"Configuration {OBJECTS} {REGISTERS} Constant Sequence",
        "РежимУправленияБлокировкойДанных/DataLockControlMode:DefaultDataLockControlMode",
    ),
    ("Language", "КодЯзыка/LanguageCode:TEXT"),
    (
        f"{FIELDS} Constant SessionParameter DefinedType ChartOfCharacteristicTypes FilterCriterion",
        "Тип/Type:TYPE",
    ),
    (
        f"{FIELDS} Constant",
        """Формат/Format:LOCALIZED ФорматРедактирования/EditFormat:LOCALIZED Маска/Mask:TEXT
        МногострочныйРежим/MultiLine:FLAG РежимПароля/PasswordMode:FLAG
        ВыделятьОтрицательные/MarkNegatives:FLAG
        РасширенноеРедактирование/ExtendedEdit:FLAG""",
    ),
    (FIELDS, "ЗаполнятьИзДанныхЗаполнения/FillFromFillingValue:FLAG"),
    (
        f"{FIELDS} Constant TabularSection",
        "ПроверкаЗаполнения/FillChecking:FillChecking Подсказка/ToolTip:LOCALIZED",
    ),
    (
        "Attribute Dimension Resource CommonAttribute AddressingAttribute Column",
        "Индексирование/Indexing:Indexing",
    ),
    ("Attribute TabularSection", "Использование/Use:AttributeUse"),
    (
        "Dimension",
        """Ведущее/Master:FLAG ОсновнойОтбор/MainFilter:FLAG ИспользованиеВИтогах/UseInTotals:FLAG
        ЗапрещатьНезаполненныеЗначения/DenyIncompleteValues:FLAG""",
    ),
    ("Dimension Resource", "Балансовый/Balance:FLAG ПризнакУчета/AccountingFlag:OBJECT"),
    ("AddressingAttribute", "ИзмерениеАдресации/AddressingDimension:OBJECT"),
    ("Column", "Ссылки/References:OBJECTS"),
    (
        _LISTS,
        """ПредставлениеСписка/ListPresentation:LOCALIZED ОсновнаяФормаСписка/DefaultListForm:OBJECT
        РасширенноеПредставлениеСписка/ExtendedListPresentation:LOCALIZED""",
    ),
    (
        f"{_LISTS} Constant Report DataProcessor",
        "Пояснение/Explanation:LOCALIZED ИспользоватьСтандартныеКоманды/UseStandardCommands:FLAG",
    ),
    (
        OBJECTS,
        """ПредставлениеОбъекта/ObjectPresentation:LOCALIZED ВводитсяНаОсновании/BasedOn:OBJECTS
        РасширенноеПредставлениеОбъекта/ExtendedObjectPresentation:LOCALIZED
        ВводПоСтроке/InputByString:OBJECTS
        ОсновнаяФормаОбъекта/DefaultObjectForm:OBJECT ОсновнаяФормаДляВыбора/DefaultChoiceForm:OBJECT""",
    ),
    (f"{CHARTS} ExchangePlan Enum", "БыстрыйВыбор/QuickChoice:FLAG"),
    (f"{CHARTS} ExchangePlan", "ДлинаКода/CodeLength:NUMBER"),
    (f"{CHARTS} ExchangePlan Task", "ДлинаНаименования/DescriptionLength:NUMBER"),
    (CHARTS, "ОбновлениеПредопределенныхДанных/PredefinedDataUpdate:PredefinedDataUpdate"),
    (f"{CHARTS} {NUMBERED}", "КонтрольУникальности/CheckUnique:FLAG Автонумерация/Autonumbering:FLAG"),
    ("Catalog ChartOfCharacteristicTypes", "Иерархический/Hierarchical:FLAG ГруппыСверху/FoldersOnTop:FLAG"),
    (
        "Catalog",
        """ВидИерархии/HierarchyType:HierarchyType Владельцы/Owners:OBJECTS
        КоличествоУровней/LevelCount:NUMBER
        ОграничиватьКоличествоУровней/LimitLevelCount:FLAG ТипКода/CodeType:CatalogCodeType
        ИспользованиеПодчинения/SubordinationUse:SubordinationUse СерииКодов/CodeSeries:CatalogCodesSeries
        ОсновноеПредставление/DefaultPresentation:CatalogMainPresentation""",
    ),
    (
        "ChartOfAccounts",
        """ВидыСубконто/ExtDimensionTypes:OBJECT МаксКоличествоСубконто/MaxExtDimensionCount:NUMBER
        МаскаКода/CodeMask:TEXT ДлинаПорядка/OrderLength:NUMBER АвтоПорядокПоКоду/AutoOrderByCode:FLAG""",
    ),
    ("ChartOfCharacteristicTypes", "ДополнительныеЗначенияХарактеристик/CharacteristicExtValues:OBJECT"),
    (NUMBERED, "ДлинаНомера/NumberLength:NUMBER"),
    (
        "Document",
        """Проведение/Posting:Posting ОперативноеПроведение/RealTimePosting:RealTimePosting
        Движения/RegisterRecords:OBJECTS УдалениеДвижений/RegisterRecordsDeletion:RegisterRecordsDeletion
        ЗаписьДвиженийПриПроведении/RegisterRecordsWritingOnPost:RegisterRecordsWritingOnPost
        ТипНомера/NumberType:DocumentNumberType
        ПериодичностьНомера/NumberPeriodicity:DocumentNumberPeriodicity
        Нумератор/Numerator:OBJECT ПривилегированныйРежимПриПроведении/PostInPrivilegedMode:FLAG
        ПривилегированныйРежимПриОтменеПроведения/UnpostInPrivilegedMode:FLAG""",
    ),
    ("DocumentJournal", "РегистрируемыеДокументы/RegisteredDocuments:OBJECTS"),
    ("Sequence", "Документы/Documents:OBJECTS Движения/RegisterRecords:OBJECTS"),
    ("BusinessProcess", "Задача/Task:OBJECT"),
    ("Task", "Адресация/Addressing:OBJECT ОсновнойРеквизитАдресации/MainAddressingAttribute:OBJECT"),
    ("ExchangePlan", "РаспределеннаяИнформационнаяБаза/DistributedInfoBase:FLAG"),
    (
        "InformationRegister",
        """ПериодичностьРегистраСведений/InformationRegisterPeriodicity:InformationRegisterPeriodicity
        РежимЗаписи/WriteMode:RegisterWriteMode ОсновнойОтборПоПериоду/MainFilterOnPeriod:FLAG
        ПредставлениеЗаписи/RecordPresentation:LOCALIZED
        РасширенноеПредставлениеЗаписи/ExtendedRecordPresentation:LOCALIZED""",
    ),
    ("AccumulationRegister", "ВидРегистра/RegisterType:AccumulationRegisterType"),
    ("AccumulationRegister AccountingRegister", "РазрешитьРазделениеИтогов/EnableTotalsSplitting:FLAG"),
    ("AccountingRegister", "ПланСчетов/ChartOfAccounts:OBJECT Корреспонденция/Correspondence:FLAG"),
    (
        "CalculationRegister",
        """ПланВидовРасчета/ChartOfCalculationTypes:OBJECT ПериодДействия/ActionPeriod:FLAG
        БазовыйПериод/BasePeriod:FLAG""",
    ),
    (
        "Constant Report DataProcessor",
        "ОсновнаяФорма/DefaultForm:OBJECT РасширенноеПредставление/ExtendedPresentation:LOCALIZED",
    ),
    (
        "Report",
        """ОсновнаяСхемаКомпоновкиДанных/MainDataCompositionSchema:OBJECT
        ХранилищеВариантов/VariantsStorage:OBJECT""",
    ),
    (
        "CommonModule",
        """Глобальный/Global:FLAG Сервер/Server:FLAG ВызовСервера/ServerCall:FLAG
        ВнешнееСоединение/ExternalConnection:FLAG Привилегированный/Privileged:FLAG
        КлиентУправляемоеПриложение/ClientManagedApplication:FLAG
        КлиентОбычноеПриложение/ClientOrdinaryApplication:FLAG
        ПовторноеИспользованиеВозвращаемыхЗначений/ReturnValuesReuse:ReturnValuesReuse""",
    ),
    (
        "CommonAttribute",
        """АвтоИспользование/AutoUse:CommonAttributeAutoUse
        РазделениеДанных/DataSeparation:CommonAttributeDataSeparation
        ИспользованиеРазделяемыхДанных/SeparatedDataUse:CommonAttributeSeparatedDataUse""",
    ),
    ("EventSubscription", "Источник/Source:TYPE"),
    (
        "FunctionalOption",
        "Хранение/Location:OBJECT ПривилегированныйРежимПриПолучении/PrivilegedGetMode:FLAG",
    ),
    ("FunctionalOptionsParameter", "Использование/Use:OBJECTS"),
    (
        "ScheduledJob",
        """Использование/Use:FLAG Предопределенное/Predefined:FLAG Ключ/Key:TEXT
        Наименование/Description:TEXT""",
    ),
    (
        "Subsystem",
        """Состав/Content:OBJECTS ВключатьВКомандныйИнтерфейс/IncludeInCommandInterface:FLAG
        Пояснение/Explanation:LOCALIZED""",
    ),
    ("FilterCriterion", "Состав/Content:OBJECTS"),
    ("CommonTemplate", "ТипМакета/TemplateType:TemplateType"),
    ("XDTOPackage WebService", "URIПространстваИмен/Namespace:TEXT"),
    ("HTTPService", "КорневойURL/RootURL:TEXT"),
    ("URLTemplate", "Шаблон/Template:TEXT"),
)
# By the kind of a child: the kinds that have a collection of them.
CHILD_COLLECTIONS: Final = frozendict(
    Attribute=f"{OBJECTS} {REGISTERS} Report DataProcessor TabularSection",
    StandardAttribute=f"{OBJECTS} {REGISTERS} Enum DocumentJournal TabularSection",
    TabularSection=f"{OBJECTS} Report DataProcessor",
    Dimension=f"{REGISTERS} Sequence",
    Resource=REGISTERS,
    EnumValue="Enum",
    Form=f"{_LISTS} Report DataProcessor SettingsStorage",
    Command=f"{_LISTS} Report DataProcessor",
    Template=f"{_LISTS} Report DataProcessor SettingsStorage",
    Column="DocumentJournal",
    AddressingAttribute="Task",
    AccountingFlag="ChartOfAccounts",
    ExtDimensionAccountingFlag="ChartOfAccounts",
    Recalculation="CalculationRegister",
    Subsystem="Subsystem",
    Operation="WebService",
    Parameter="Operation",
    URLTemplate="HTTPService",
    Method="URLTemplate",
    IntegrationServiceChannel="IntegrationService",
)


def index_properties() -> dict[str, dict[str, PropertyInfo]]:
    """Return the properties by lower-case Russian or English name, and then by kind."""
    index: dict[str, dict[str, PropertyInfo]] = {}
    for kinds, entries in _PROPERTIES:
        for entry in entries.split():
            names, form = entry.split(":")
            info = PropertyInfo(names.split("/")[1], ValueForm.__members__.get(form, ValueForm.ENUM), form)
            for name in names.lower().split("/"):
                index.setdefault(name, {}).update(dict.fromkeys(kinds.split(), info))
    return index
