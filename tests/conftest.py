from tests.deployments.fixtures import (  # noqa: F401
    deploy,
    embedded_service,
    scaled_service,
    servers,
    service,
)
