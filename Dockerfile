FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/facetry
WORKDIR /src
COPY pyproject.toml requirements.lock README.md ./
COPY facetry facetry
RUN /opt/facetry/bin/pip install --no-cache-dir --constraint requirements.lock .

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
