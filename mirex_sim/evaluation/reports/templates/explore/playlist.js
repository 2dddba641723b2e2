// Saving tracks as an M3U playlist, in UTF-8.

function savePlaylist(title, listed) {
  const entries = listed
    .filter((track) => track.audio)
    .map((track) => `#EXTINF:-1,${track.name}\n${playlistLocation(track.audio)}\n`);
  const file = new Blob(["#EXTM3U\n", ...entries], { type: "audio/x-mpegurl" });
  const href = URL.createObjectURL(file);
  element("a", { href, download: `${title}.m3u8` }).click();
}

/** A plain path, which every player reads, or a URL where a line of text cannot hold the path. */
function playlistLocation(audio) {
  const url = new URL(audio, location.href);
  if (url.protocol !== "file:" || url.host) return url.href;
  try {
    const path = decodeURIComponent(url.pathname).replace(/^\/(?=[A-Za-z]:\/)/, "");
    return /\p{Cc}|\s$/u.test(path) ? url.href : path;
  } catch {
    return url.href; // the name is not UTF-8
  }
}
