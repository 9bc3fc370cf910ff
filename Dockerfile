# An image for `l1face serve`. compose.yaml runs it, and docs/serve.md explains both.
FROM debian:13-slim AS build
COPY . /source
RUN /source/run package -DL1FACE_WINDOW=OFF && mv /source/build/l1face_*.deb /l1face.deb

FROM debian:13-slim
COPY --from=build /l1face.deb /tmp/l1face.deb
RUN useradd --uid 1000 --create-home --home-dir /data l1face \
 && apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/l1face.deb fonts-droid-fallback libheif-plugin-libde265 \
 && rm -r /tmp/l1face.deb /var/lib/apt/lists/*
USER 1000
ENV HOME=/data
VOLUME /data
EXPOSE 8642
ENTRYPOINT ["l1face"]
CMD ["serve", "--host", "0.0.0.0", "--index", "/data/index.l1x"]
