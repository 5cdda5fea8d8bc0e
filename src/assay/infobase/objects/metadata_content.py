"""`Состав` of an exchange plan, a common attribute or a functional option."""

from collections.abc import Iterable

from assay.bsl.declare import getter, method
from assay.bsl.runtime.values import BslType, Value
from assay.infobase.objects.base import PlatformObject
from assay.infobase.objects.metadata_types import MetadataObject
from assay.infobase.objects.named_collection import NamedCollection


class ContentItem(PlatformObject):
    __slots__ = ("_auto_record", "_use", "target")

    unsupported_members = "УсловноеРазделение ConditionalSeparation"

    def __init__(self, target: MetadataObject, *, auto_record: Value = None, use: Value = None) -> None:
        self.target, self._auto_record, self._use = target, auto_record, use

    @property
    def bsl_type(self) -> BslType:
        return BslType("ЭлементСостава", "ContentItem")

    @getter("Метаданные", "Metadata")
    def get_metadata(self) -> Value:
        return self.target

    @getter("Объект", "Object")
    def get_object(self) -> Value:
        return self.target

    @getter("АвтоРегистрация", "AutoRecord")
    def get_auto_record(self) -> Value:
        return self._auto_record

    @getter("Использование", "Use")
    def get_use(self) -> Value:
        return self._use


class Content(NamedCollection):
    __slots__ = ()

    def __init__(self, items: Iterable[ContentItem]) -> None:
        super().__init__((item.target.full_name, item) for item in items)

    @property
    def bsl_type(self) -> BslType:
        return BslType("Состав", "Content")

    @method("Найти", "Find")
    def find_item(self, target: Value) -> Value:
        return self.by_key.get(target.full_name.lower()) if isinstance(target, MetadataObject) else None

    @method("Содержит", "Contains")
    def contains_item(self, target: Value) -> bool:
        return self.find_item(target) is not None
