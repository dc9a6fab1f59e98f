"""The `schedule` section."""

from datetime import UTC, datetime
from zoneinfo import available_timezones

from pydantic import field_validator

from benchwright.config.options import Options


class Schedule(Options):
    cron: str
    """Minute, hour, day, month and weekday, as in "0 3 * * *"."""
    timezone: str = "UTC"
    """Such as Asia/Seoul."""

    @field_validator("cron")
    @classmethod
    def _comes_round(cls, cron: str) -> str:
        from cronsim import CronSim, CronSimError

        try:
            next(CronSim(cron, datetime.now(UTC)))
        except (CronSimError, StopIteration) as error:
            fault = str(error).lower() or "it never comes"
            raise ValueError(f'not a cron expression ({fault}). "0 3 * * *" is every night at three.') from None
        return cron

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, timezone: str) -> str:
        if timezone != "UTC" and timezone not in available_timezones():
            raise ValueError(f'no time zone is named "{timezone}". Write it as in Asia/Seoul.')
        return timezone
