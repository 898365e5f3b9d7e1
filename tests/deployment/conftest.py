import pytest

from nuntius.config import Config
from tests.deployment.programs import DEPLOY


@pytest.fixture
def deployed(service):
    """The service with the variables of deploy/nuntius.env, apart from its data folder."""
    lines = (DEPLOY / "nuntius.env").read_text().splitlines()
    pairs = [line.split("=") for line in lines if line and not line.startswith("#")]
    config = {name.removeprefix("NUNTIUS_").lower(): value for name, value in pairs}
    assert config.keys() <= Config.model_fields.keys()
    del config["data_dir"]
    service.reconfigure(**{name: value for name, value in config.items() if value})
    return service
