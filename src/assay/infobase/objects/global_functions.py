"""Global functions for the user's name and language, and for edit locks. The only user has no name."""

from assay.bsl.declare import global_function
from assay.bsl.library.templates import select_translation
from assay.bsl.runtime.values import Value
from assay.infobase.storage.database import get_infobase
from assay.infobase.storage.references import Reference


@global_function("ИмяПользователя", "UserName")
@global_function("ПолноеИмяПользователя", "UserFullName")
def get_user_name() -> str:
    return ""


@global_function("ЗаблокироватьДанныеДляРедактирования", "LockDataForEdit")
def lock_for_editing(target: Reference, version: Value = None, form: Value = None) -> None:
    """Do nothing: there is no other session that could hold the lock."""


@global_function("РазблокироватьДанныеДляРедактирования", "UnlockDataForEdit")
def unlock_after_editing(target: Reference | None = None, form: Value = None) -> None:
    pass


@global_function("НСтр", "NStr")
def select_project_translation(text: str, language: str | None = None) -> str:
    """The default `language` is the configuration's."""
    project = get_infobase().configuration.project
    return select_translation(text, (language or project.language_code or None) if project else language)
