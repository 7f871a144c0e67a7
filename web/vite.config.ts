import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";

/** Writes the whole build as the one file that src/server/web_app.h describes. */
function pack(path: string): Plugin {
  return {
    name: "pack",
    writeBundle(_options, bundle) {
      const pieces = Object.values(bundle).flatMap((file) => {
        const plain = Buffer.from(file.type === "chunk" ? file.code : file.source);
        const gzip = gzipSync(plain, { level: 9 });
        return [Buffer.from(`/${file.fileName} ${plain.length} ${gzip.length}\n`), plain, gzip];
      });
      writeFileSync(path, Buffer.concat(pieces));
    },
  };
}

const packPath = process.env.WHARF_WEB_PACK;

export default defineConfig({
  plugins: [react(), packPath !== undefined && pack(packPath)],
  html: { cspNonce: "WHARF_NONCE" },
  build: {
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    outDir: "../build/web",
    emptyOutDir: true,
    license: { fileName: "licenses.md" },
  },
  server: { host: "127.0.0.1", proxy: { "/api": "http://127.0.0.1:8470" } },
});
