FROM python:3.12-slim

RUN useradd --create-home picturable && install -d -o picturable -m 700 /data
COPY requirements.txt /source/
RUN pip install --no-cache-dir --no-deps --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

USER picturable
WORKDIR /data
ENV PICTURABLE_HOME=/data
RUN python -m picturable.text.spacy_models && mkdir -m 700 ~/.cache/picturable/siglip

EXPOSE 8000
ENTRYPOINT ["picturable"]
CMD ["serve", "--host", "0.0.0.0"]
