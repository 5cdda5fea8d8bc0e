"""The global functions that control transactions."""

from typing import Final

from assay.bsl.declare import global_function
from assay.bsl.library.collections.enumeration import Enumeration
from assay.bsl.runtime.values import Value
from assay.infobase.storage.database import get_infobase

_LOCK_CONTROL_MODE: Final = Enumeration(
    "РежимУправленияБлокировкойДанных",
    "DataLockControlMode",
    "Автоматический Automatic",
    "Управляемый Managed",
)
BSL_GLOBALS: Final = (_LOCK_CONTROL_MODE,)


@global_function("НачатьТранзакцию", "BeginTransaction")
def begin_transaction(lock_control: Value = None) -> None:
    get_infobase().begin_transaction()


@global_function("ЗафиксироватьТранзакцию", "CommitTransaction")
def commit_transaction() -> None:
    get_infobase().end_transaction(commit=True)


@global_function("ОтменитьТранзакцию", "RollbackTransaction")
def roll_back_transaction() -> None:
    get_infobase().end_transaction(commit=False)


@global_function("ТранзакцияАктивна", "TransactionActive")
def is_transaction_active() -> bool:
    return get_infobase().transaction_depth > 0
