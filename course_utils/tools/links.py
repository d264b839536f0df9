"""Find and rewrite the URLs of links and images in Markdown."""

import posixpath
import re
from collections.abc import Callable
from urllib.parse import unquote, urlsplit

_LINK = re.compile(
    # Code matches first, so that link syntax inside it is skipped.
    r"(?P<backticks>`+).*?(?P=backticks)"
    r"|!?\[(?P<markdown_text>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    r"\((?P<inline><[^<>\n]+>|(?:[^\s()]|\([^\s()]*\))+)(?: +\"[^\"]*\")?\)"
    r"|<a\s[^<>]*?href=[\"'](?P<href>[^\"']+)[\"'][^<>]*>(?P<html_text>.*?)</a>"
    r"|<\w+\s[^<>]*?\bsrc=[\"'](?P<src>[^\"']+)[\"'][^<>]*>"
    r"|^\[[^\[\]^]+\]: +(?P<definition>\S+)$",
    re.DOTALL | re.MULTILINE,
)
_URL_GROUPS = ["inline", "href", "src", "definition"]


def resolve_link_target(url: str, page: str) -> str | None:
    """Return the path that `url` refers to from `page`, or None for an external URL or anchor."""
    if re.match(r"[a-zA-Z][\w+.-]*:|//|#", url):
        return None
    path = unquote(urlsplit(url).path)
    return posixpath.normpath(posixpath.join(posixpath.dirname(page), path))


def rewrite_links(
    markdown: str, rewrite_url: Callable[[str], str | None], *, removed_link_suffix: str = ""
) -> str:
    """Replace each URL with `rewrite_url(url)`.

    Where that is None, replace the link with its text and `removed_link_suffix`.
    """

    def rewrite_link(link: re.Match[str]) -> str:
        if link["backticks"]:
            return link[0]
        url_group = next(group for group in _URL_GROUPS if link[group])
        old_url = link[url_group].strip("<>")
        new_url = rewrite_url(old_url)
        old_text = link["markdown_text"] or link["html_text"] or ""
        new_text = rewrite_links(old_text, rewrite_url)  # Link text can contain an image.
        if new_url is None:
            return new_text + removed_link_suffix
        prefix = markdown[link.start() : link.start(url_group)]
        suffix = markdown[link.end(url_group) : link.end()]
        new_link = prefix + (link[url_group] if new_url == old_url else new_url) + suffix
        return new_link.replace(old_text, new_text, 1)

    return _LINK.sub(rewrite_link, markdown)


def find_link_urls(markdown: str) -> list[str]:
    """Return the URL of every link and image."""
    urls: list[str] = []

    def record_url(url: str) -> str:
        urls.append(url)
        return url

    rewrite_links(markdown, record_url)
    return urls
