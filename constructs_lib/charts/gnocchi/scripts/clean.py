"""Delete the resources that ended long ago. metricd then removes their measures."""

from datetime import datetime, timedelta, timezone

from constructs_lib.k8s.scripts.program import Settings, run, say


def main(settings: Settings) -> None:
    from gnocchi import indexer, service

    before = datetime.now(timezone.utc) - timedelta(days=settings["days"])
    index = indexer.get_driver(service.prepare_service(args=[]))
    count = index.delete_resources("generic", attribute_filter={"<": {"ended_at": before.isoformat()}})
    say(f"deleted {count} resources that ended before {before:%Y-%m-%d}")


if __name__ == "__main__":
    run(main)
