FROM python:3.11-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --system --no-create-home pagefold

USER pagefold
WORKDIR /config
ENV PYTHONUNBUFFERED=1
ENTRYPOINT ["pagefold"]
CMD ["worker"]
