version: 2

# The tables that "cairn demo" generates.
sources:
  - name: shop
    tables:
      - name: orders
      - name: page_views
      - name: customers
      - name: products
