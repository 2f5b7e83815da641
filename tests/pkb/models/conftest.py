from tests.pkb.models.fixtures import no_real_keys, provider  # noqa: F401
