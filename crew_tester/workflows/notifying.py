"""`--notify`: the run's summary, sent to chat groups through Apprise. Nothing here can change a verdict."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from crew_tester.errors import CrewTesterError
from crew_tester.messages import tr
from crew_tester.reports.digest import digest
from crew_tester.reports.overview import Overview
from crew_tester.settings.environment import network_variables
from crew_tester.settings.project import Options, Project

# The webhooks that people copy from these two services. Apprise knows those of Slack, WeCom and Lark as they are.
_WEBHOOKS = {
    re.compile(r"https://open\.feishu\.cn/open-apis/bot/v2/hook/([\w-]+)/?"): r"feishu://\1",
    re.compile(r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)"): r"dingtalk://\1",
    re.compile(r"https://oapi\.dingtalk\.com/robot/send\?access_token=(\w+)&secret=(\w+)"): r"dingtalk://\2@\1",
}


@dataclass(frozen=True)
class Delivery:
    is_sent: bool
    # It names an address by its position, as the address itself is a secret.
    message: str


def notify(options: Options, overview: Overview) -> list[Delivery]:
    try:
        project = Project(options)
        addresses = project.settings.notify.urls
        if not addresses:
            raise CrewTesterError(tr('The settings name no address. Add [notify] with urls = ["${{NAME}}"].'))
        text = "\n".join(filter(None, [digest(overview).text(), project.filled_or_empty(project.settings.notify.link)]))
        with network_variables():
            return list(_send(text, addresses, project, _apprise()))
    except CrewTesterError as error:
        return [Delivery(False, tr("No notice was sent. {reason}", reason=problem)) for problem in error.problems]


def _apprise() -> Any:
    try:
        import apprise
    except ImportError:
        raise CrewTesterError(tr('It needs Apprise. In the crew_tester folder, run: pip install ".[notify]"')) from None
    # Its warnings quote the address.
    logging.getLogger("apprise").disabled = True
    return apprise


def _send(text: str, addresses: list[str], project: Project, apprise: Any) -> Iterator[Delivery]:
    for number, written in enumerate(addresses, 1):
        address = project.filled_or_empty(written).strip()
        service = apprise.Apprise()
        if not address:
            problem = tr("It names a variable that is not set. Give it a value in .env or in the environment.")
        elif not service.add([_as_apprise_url(address)]):
            problem = tr("It is not a webhook that can be sent to. Copy it again from the group's bot.")
        elif service.notify(body=text, body_format=apprise.NotifyFormat.TEXT):
            yield Delivery(True, tr("Sent the summary to {service}.", service=service[0].service_name))
            continue
        else:
            problem = tr(
                "{service} could not be reached, or refused it. Check the address, the proxy and the bot's keywords.",
                service=service[0].service_name,
            )
        yield Delivery(
            False, tr("No notice went to address {number} of notify.urls. {reason}", number=number, reason=problem)
        )


def _as_apprise_url(address: str) -> str:
    for webhook, template in _WEBHOOKS.items():
        if found := webhook.fullmatch(address):
            return found.expand(template)
    return address
