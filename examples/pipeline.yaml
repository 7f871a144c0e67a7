# A small pipeline: an upload and a data link feed a workbook, whose sheets go to SQLite and CSV.
#
#   ./dev run serve --apply examples/pipeline.yaml --run --allow-path examples

connections:
  shop:
    url: out/shop.db

uploads:
  /sales/regions:
    file: regions.csv

links:
  /sales/orders:
    source: orders.csv
    type: {total: "decimal(12,2)"}

workbooks:
  /sales/daily:
    description: New orders, and the totals of all so far
    schedule: {cron: "0 5 * * *", zone: Europe/Berlin}
    sheets:
      orders: {link: /sales/orders, track: id, keep: true}
      regions: {upload: /sales/regions}
      totals:
        keep: true
        sql: |
          select region, count(*) as orders, sum(total) as total
          from orders join regions using (country)
          group by region order by region

jobs:
  /sales/orders-to-shop:
    source: sheet:/sales/daily/orders
    target: "@shop"
    table: orders
    schedule: after-workbook
  /sales/totals-to-file:
    source: sheet:/sales/daily/totals
    target: out/totals.csv
    mode: overwrite
    schedule: after-workbook
