"""The names of every kind of metadata object, by its Designer XML tag."""

from typing import Final, NamedTuple


class KindNames(NamedTuple):
    english: str
    # Also the name of the kind's directory in both source formats.
    english_plural: str
    russian: str
    russian_plural: str


def _parse_kinds(table: str) -> frozendict[str, KindNames]:
    rows = (KindNames(*line.split()) for line in table.strip().splitlines())
    return frozendict({row.english: row for row in rows})


TOP_LEVEL_KINDS: Final = _parse_kinds("""
Language Languages Язык Языки
Subsystem Subsystems Подсистема Подсистемы
StyleItem StyleItems ЭлементСтиля ЭлементыСтиля
Style Styles Стиль Стили
PaletteColor PaletteColors ЦветПалитры ЦветаПалитры
Interface Interfaces Интерфейс Интерфейсы
CommonPicture CommonPictures ОбщаяКартинка ОбщиеКартинки
SessionParameter SessionParameters ПараметрСеанса ПараметрыСеанса
Role Roles Роль Роли
CommonTemplate CommonTemplates ОбщийМакет ОбщиеМакеты
FilterCriterion FilterCriteria КритерийОтбора КритерииОтбора
CommonModule CommonModules ОбщийМодуль ОбщиеМодули
CommonAttribute CommonAttributes ОбщийРеквизит ОбщиеРеквизиты
ExchangePlan ExchangePlans ПланОбмена ПланыОбмена
XDTOPackage XDTOPackages ПакетXDTO ПакетыXDTO
WebService WebServices WebСервис WebСервисы
HTTPService HTTPServices HTTPСервис HTTPСервисы
WSReference WSReferences WSСсылка WSСсылки
WebSocketClient WebSocketClients WebSocketКлиент WebSocketКлиенты
IntegrationService IntegrationServices СервисИнтеграции СервисыИнтеграции
Bot Bots Бот Боты
EventSubscription EventSubscriptions ПодпискаНаСобытие ПодпискиНаСобытия
ScheduledJob ScheduledJobs РегламентноеЗадание РегламентныеЗадания
SettingsStorage SettingsStorages ХранилищеНастроек ХранилищаНастроек
FunctionalOption FunctionalOptions ФункциональнаяОпция ФункциональныеОпции
FunctionalOptionsParameter FunctionalOptionsParameters \
    ПараметрФункциональныхОпций ПараметрыФункциональныхОпций
DefinedType DefinedTypes ОпределяемыйТип ОпределяемыеТипы
CommonCommand CommonCommands ОбщаяКоманда ОбщиеКоманды
CommandGroup CommandGroups ГруппаКоманд ГруппыКоманд
Constant Constants Константа Константы
CommonForm CommonForms ОбщаяФорма ОбщиеФормы
Catalog Catalogs Справочник Справочники
Document Documents Документ Документы
DocumentNumerator DocumentNumerators НумераторДокументов НумераторыДокументов
Sequence Sequences Последовательность Последовательности
DocumentJournal DocumentJournals ЖурналДокументов ЖурналыДокументов
Enum Enums Перечисление Перечисления
Report Reports Отчет Отчеты
DataProcessor DataProcessors Обработка Обработки
InformationRegister InformationRegisters РегистрСведений РегистрыСведений
AccumulationRegister AccumulationRegisters РегистрНакопления РегистрыНакопления
ChartOfCharacteristicTypes ChartsOfCharacteristicTypes ПланВидовХарактеристик ПланыВидовХарактеристик
ChartOfAccounts ChartsOfAccounts ПланСчетов ПланыСчетов
AccountingRegister AccountingRegisters РегистрБухгалтерии РегистрыБухгалтерии
ChartOfCalculationTypes ChartsOfCalculationTypes ПланВидовРасчета ПланыВидовРасчета
CalculationRegister CalculationRegisters РегистрРасчета РегистрыРасчета
BusinessProcess BusinessProcesses БизнесПроцесс БизнесПроцессы
Task Tasks Задача Задачи
ExternalDataSource ExternalDataSources ВнешнийИсточникДанных ВнешниеИсточникиДанных
""")
SUBORDINATE_KINDS: Final = _parse_kinds("""
Attribute Attributes Реквизит Реквизиты
StandardAttribute StandardAttributes СтандартныйРеквизит СтандартныеРеквизиты
TabularSection TabularSections ТабличнаяЧасть ТабличныеЧасти
Dimension Dimensions Измерение Измерения
Resource Resources Ресурс Ресурсы
EnumValue EnumValues ЗначениеПеречисления ЗначенияПеречисления
Form Forms Форма Формы
Command Commands Команда Команды
Template Templates Макет Макеты
Column Columns Графа Графы
AddressingAttribute AddressingAttributes РеквизитАдресации РеквизитыАдресации
AccountingFlag AccountingFlags ПризнакУчета ПризнакиУчета
ExtDimensionAccountingFlag ExtDimensionAccountingFlags ПризнакУчетаСубконто ПризнакиУчетаСубконто
Recalculation Recalculations Перерасчет Перерасчеты
Operation Operations Операция Операции
Parameter Parameters Параметр Параметры
URLTemplate URLTemplates ШаблонURL ШаблоныURL
Method Methods Метод Методы
IntegrationServiceChannel IntegrationServiceChannels КаналСервисаИнтеграции КаналыСервисаИнтеграции
""")
ALL_KINDS: Final = TOP_LEVEL_KINDS | SUBORDINATE_KINDS
