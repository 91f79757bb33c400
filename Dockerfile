FROM python:3.11-slim

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt . \
    && useradd --system --create-home pagefold

USER pagefold
WORKDIR /config
# As this user, since numba reads its cache only from a folder that it may write to.
RUN python -I -c "from pagefold.matching.adaptive.warming import warm_up; warm_up()"
ENV PYTHONUNBUFFERED=1
ENTRYPOINT ["pagefold"]
CMD ["worker"]
