# MEDIA=~/Pictures docker compose up
services:
  l1face:
    build: .
    # Add cameras as further sources, such as "@/data/door.url".
    command: ["serve", "/media", "--host", "0.0.0.0", "--index", "/data/index.l1x"]
    ports:
      - "127.0.0.1:8642:8642"  # Read docs/serve-safety.md before you let other machines in.
    volumes:
      - "data:/data"  # The gallery, the index, the token and the models.
      - "${MEDIA:?Set MEDIA to the folder of your photos and videos}:/media:ro"
    restart: unless-stopped
volumes:
  data:
