FROM python:3.11-slim-bookworm AS build
RUN pip install --no-cache-dir uv
ENV UV_PROJECT_ENVIRONMENT=/opt/facetry UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
WORKDIR /src
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --frozen --no-install-project
COPY facetry facetry
RUN uv sync --frozen --no-editable

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home facetry && install -d -o facetry -m 700 /data
COPY --from=build /opt/facetry /opt/facetry
USER facetry
WORKDIR /home/facetry
ENV PATH=/opt/facetry/bin:$PATH FACETRY_DATA=/data NUMBA_CACHE_DIR=/home/facetry/kernels
RUN python -c "from facetry.settings import DEFAULT_ENCODER; \
from facetry.text.encoder import load_encoder; load_encoder(DEFAULT_ENCODER, None)"
RUN python -m facetry.workers.warming
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import httpx; httpx.get('http://127.0.0.1:8000/ready', trust_env=False).raise_for_status()"]
ENTRYPOINT ["facetry"]
# It refuses to start without a key: pass FACETRY_FIRST_KEY.
CMD ["serve", "--host", "0.0.0.0"]
