import pytest

from assay.bsl import DIALECTS, ONEC, ONESCRIPT, ErrorKind, catalogue, compile_module
from assay.bsl.library.standard import STANDARD

from .driver import run_on_assay


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=repr)
def test_declarations_match_catalogue_names_and_arity(dialect):
    for declaration in STANDARD.functions.list_entries(dialect):
        # OneScript's catalogue omits the intrinsics, and NumberFromHexString, which only Assay adds.
        if dialect is ONESCRIPT and (declaration.intrinsic or declaration.english == "NumberFromHexString"):
            continue
        signature = declaration.signature
        for name in filter(None, (declaration.name, declaration.english)):
            arity = catalogue.Arity(signature.min_arguments, signature.max_arguments, signature.is_function)
            assert catalogue.get_function_arity(dialect, name.lower()) == arity, name
    for declaration in STANDARD.globals.list_entries(dialect):
        assert catalogue.has_global(dialect, declaration.english.lower()), declaration.name
    for cls in STANDARD.classes.list_entries(dialect):
        assert catalogue.get_type_names(dialect, cls.bsl_type.name.lower()), cls.bsl_type.name


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=repr)
@pytest.mark.parametrize(
    ("case", "feature"),
    [
        ("КаталогВременныхФайлов()", "КаталогВременныхФайлов"),
        ("TempFilesDir()", "TempFilesDir"),
        ("Новый ЧтениеXML", "Новый ЧтениеXML"),
        ("ТипУзлаXML.Текст", "ТипУзлаXML"),
        ('Чтец("").ОткрытьФайл("а.json"); Возврат 0', "ЧтениеJSON.ОткрытьФайл"),
    ],
)
def test_unimplemented_feature_raises_uncatchable_unsupported(dialect, case, feature):
    assert run_on_assay(case, dialect) == f"unsupported {feature}"


@pytest.mark.parametrize("dialect", DIALECTS.values(), ids=repr)
@pytest.mark.parametrize(
    "case",
    [
        "Мас().Сортировать()",
        "Мас().Длина",
        "Соотв(Мас()).СодержитКлюч(1)",
        "НаправлениеСортировки.Возрастание",
    ],
)
def test_unknown_member_is_a_program_error(dialect, case):
    assert run_on_assay(case, dialect).startswith("! ")


@pytest.mark.parametrize(
    ("dialect", "statement", "kind"),
    [
        (ONESCRIPT, "А = Максимум(1, 2)", ErrorKind.UNKNOWN_FUNCTION),
        (ONESCRIPT, "А = ЧислоПрописью(1)", ErrorKind.UNKNOWN_FUNCTION),
        (ONESCRIPT, "А = РежимОкругления.Окр15как20", ErrorKind.UNKNOWN_VARIABLE),
        (ONESCRIPT, "А = Формат(1)", ErrorKind.ARGUMENT_COUNT),
        (ONEC, 'Предупреждение("только на клиенте")', ErrorKind.UNKNOWN_FUNCTION),
        (ONEC, "А = Новый Словарь", ErrorKind.UNKNOWN_TYPE),
        (ONEC, "А = КаталогВременныхФайлов(1)", ErrorKind.ARGUMENT_COUNT),
    ],
)
def test_unknown_name_or_wrong_arity_is_a_compile_error(dialect, statement, kind):
    program = compile_module(f"Процедура П() {statement} КонецПроцедуры", dialect)
    assert [diagnostic.kind for diagnostic in program.diagnostics] == [kind]


def test_type_prefix_without_object_name_is_not_a_type():
    assert run_on_assay('Тип("СправочникСсылка")', ONEC) == "! Тип не определен (СправочникСсылка)"
