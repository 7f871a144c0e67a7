# What builds the web app and runs its tests. Its libraries are in web/package.json.
name: wharf-web
channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=26
