FROM python:3.11-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && python -I -c "from pagefold.matching.adaptive.warming import warm_up; warm_up()" \
    && useradd --system --create-home pagefold

USER pagefold
WORKDIR /config
ENV PYTHONUNBUFFERED=1
ENTRYPOINT ["pagefold"]
CMD ["worker"]
