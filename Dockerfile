FROM python:3.11-slim-bookworm AS build
WORKDIR /opt/cladesite
RUN python -m venv tools && tools/bin/pip install --no-cache-dir uv
# The dependencies get a layer of their own, which a change to the code leaves cached.
COPY pyproject.toml uv.lock ./
RUN tools/bin/uv sync --frozen --no-cache --no-dev --extra s3 --no-install-project --python python
COPY README.md ./
COPY app app
COPY migrations migrations
COPY models models
RUN tools/bin/uv sync --frozen --no-cache --no-dev --extra s3 --no-editable --python python

FROM python:3.11-slim-bookworm
RUN useradd --system --uid 10001 --home-dir /data cladesite && install -d -o cladesite /data
COPY --from=build /opt/cladesite/.venv /opt/cladesite/.venv
ENV PATH=/opt/cladesite/.venv/bin:$PATH CLADESITE_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["cladesite"]
# This refuses to start without CLADESITE_API_KEY.
CMD ["serve", "--host", "0.0.0.0"]
