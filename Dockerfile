FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md wsgi.py ./
COPY nuntius nuntius
RUN python -m venv /opt/nuntius \
    && /opt/nuntius/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim
RUN useradd --system nuntius && install --directory --owner nuntius /data
COPY --from=build /opt/nuntius /opt/nuntius
ENV PATH=/opt/nuntius/bin:$PATH NUNTIUS_DATA_DIR=/data
USER nuntius
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["nuntius"]
CMD ["serve", "--host", "0.0.0.0"]
