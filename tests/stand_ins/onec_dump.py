"""Parses a configuration dump into the structure of config_spec.yaml, independently of the writer."""

from xml.etree import ElementTree

SECTIONS = {
    "Enum": ("Enums", "enums"),
    "Catalog": ("Catalogs", "catalogs"),
    "Document": ("Documents", "documents"),
    "Constant": ("Constants", "constants"),
    "ChartOfCharacteristicTypes": ("ChartsOfCharacteristicTypes", "chart_of_characteristic_types"),
    "ChartOfAccounts": ("ChartsOfAccounts", "charts_of_accounts"),
    "InformationRegister": ("InformationRegisters", "information_registers"),
    "AccumulationRegister": ("AccumulationRegisters", "accumulation_registers"),
    "AccountingRegister": ("AccountingRegisters", "accounting_registers"),
}
PRIMITIVES = {"xs:decimal": "Число", "xs:string": "Строка", "xs:dateTime": "Дата", "xs:boolean": "Булево"}
VERBATIM_PROPERTIES = {
    "InformationRegisterPeriodicity": "periodicity",
    "WriteMode": "write_mode",
    "RegisterType": "register_type",
}


def parse_xml(text):
    root = ElementTree.fromstring(text)
    for element in root.iter():
        element.tag = element.tag.partition("}")[2]
    return root


def parse_field(properties):
    names = [element.text for element in properties.iterfind("Type/Type")]
    spec = {"type": [PRIMITIVES.get(name) or name.removeprefix("cfg:") for name in names]}
    if length := properties.findtext("Type/*/Length") or properties.findtext("Type/*/Digits"):
        spec["length"] = int(length)
    if balance := properties.findtext("Balance"):
        spec["balance"] = balance == "true"
    return spec | {
        "precision": int(properties.findtext("Type/*/FractionDigits", "0")),
        "nonnegative": properties.findtext("Type/*/AllowedSign") == "Nonnegative",
        "date_only": properties.findtext("Type/*/DateFractions") == "Date",
        "indexed": properties.findtext("Indexing") == "Index",
    }


def parse_children(node):
    spec = {}
    for child in node.find("ChildObjects"):
        name = child.findtext("Properties/Name")
        if child.tag == "TabularSection":
            spec.setdefault("tabular_sections", {})[name] = parse_children(child)
        else:
            spec.setdefault(f"{child.tag.lower()}s", {})[name] = parse_field(child.find("Properties"))
    return spec


def parse_object(node, predefined):
    properties = node.find("Properties")
    if node.tag == "Enum":
        return [element.text for element in node.iterfind("ChildObjects/EnumValue/Properties/Name")]
    if node.tag == "Constant":
        return parse_field(properties)
    spec = parse_children(node) | {
        key: properties.findtext(tag) for tag, key in VERBATIM_PROPERTIES.items() if properties.findtext(tag)
    }
    if predefined:
        spec["predefined"] = [element.text for element in parse_xml(predefined).iterfind("Item/Name")]
    if node.tag in ("Catalog", "ChartOfAccounts"):
        spec["code_length"] = int(properties.findtext("CodeLength"))
        spec["description_length"] = int(properties.findtext("DescriptionLength"))
    if node.tag == "Catalog":
        spec["hierarchical"] = properties.findtext("Hierarchical") == "true"
        spec["owners"] = [element.text.split(".")[1] for element in properties.find("Owners")]
    for kind, name in (element.text.split(".") for element in properties.iterfind("RegisterRecords/Item")):
        spec.setdefault("accounting_registers" if kind == "AccountingRegister" else "registers", []).append(
            name
        )
    if node.tag == "ChartOfCharacteristicTypes":
        spec["value_types"] = parse_field(properties)["type"]
    if kinds := properties.findtext("ExtDimensionTypes"):
        spec["ext_dimension_types"] = kinds.split(".")[1]
        spec["max_ext_dimension_count"] = int(properties.findtext("MaxExtDimensionCount"))
    if chart := properties.findtext("ChartOfAccounts"):
        spec["chart_of_accounts"] = chart.split(".")[1]
        spec["correspondence"] = properties.findtext("Correspondence") == "true"
    return spec


def parse_dump(files):
    spec = {}
    for entry in parse_xml(files["Configuration.xml"]).find("Configuration/ChildObjects"):
        if entry.tag in SECTIONS:
            directory, key = SECTIONS[entry.tag]
            path = f"{directory}/{entry.text}"
            node = parse_xml(files[f"{path}.xml"]).find(entry.tag)
            spec.setdefault(key, {})[entry.text] = parse_object(node, files.get(f"{path}/Ext/Predefined.xml"))
    return spec
