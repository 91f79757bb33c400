"""How far and how fast a crawl goes."""

from dataclasses import dataclass

ROBOT_NAME = "pagefold"  # what robots.txt calls us


@dataclass(frozen=True)
class CrawlSettings:
    # A site is left at the first of these three.
    max_forms: int = 50  # different ones
    max_pages: int = 200
    max_depth: int = 3  # links from a seed

    other_sites: int = 0  # how many, beyond the seeds' own, links may lead to
    forms_only: bool = False
    delay: float = 1.0  # seconds between an answer and the next request to its host
    timeout: float = 30.0  # seconds for one request, with its whole body
    max_wait: float = 300.0  # a host that asks for a longer pause is left
    concurrency: int = 16
    contact: str = ""

    @property
    def user_agent(self) -> str:
        return f"{ROBOT_NAME} (+{self.contact})" if self.contact else ROBOT_NAME
