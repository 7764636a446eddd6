# An image of the folder that `tickwind build` writes. On Windows and macOS, and for another
# processor, give it the image's target:
#
#     tickwind build --target x86_64-unknown-linux-gnu
#     docker build --platform linux/amd64 -f Dockerfile -t my-game dist
#
# The base needs a C library at least as new as that of the machine that built the server.
FROM debian:trixie-slim
COPY . /game
RUN install -d -o 65532 /data
USER 65532
WORKDIR /data
ENV TICKWIND_HOST=0.0.0.0 TICKWIND_PORT=4000 TICKWIND_LOG=json
EXPOSE 4000/tcp 4000/udp
ENTRYPOINT ["/game/server", "serve"]
