-- The ways in which BI tools read the catalog. PostgreSQL gives the same rows for a table of the same shape.

SELECT quote_ident(table_name) FROM information_schema.tables
WHERE quote_ident(table_schema) IN (
  SELECT trim(path[i]) FROM generate_series(
    array_lower(string_to_array(current_setting('search_path'), ','), 1),
    array_upper(string_to_array(current_setting('search_path'), ','), 1)) AS i,
  string_to_array(current_setting('search_path'), ',') path);

SELECT current_setting('server_version_num')::int / 10000 >= 15, current_schema();

SELECT column_name, data_type, udt_name, ordinal_position, is_nullable, numeric_precision, numeric_scale, datetime_precision,
  col_description(format('%I.%I', table_schema, table_name)::regclass::oid, ordinal_position)
FROM information_schema.columns WHERE table_schema !~ '^information_schema|^pg_' ORDER BY ordinal_position;

SELECT a.attname, pg_catalog.format_type(a.atttypid, a.atttypmod), a.attnotnull, d.description,
  (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE adrelid = a.attrelid AND adnum = a.attnum)
FROM pg_attribute a LEFT JOIN pg_description d ON d.objoid = a.attrelid AND d.objsubid = a.attnum
WHERE a.attrelid = 'metrics.daily'::regclass AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum;

SELECT a.attname, i.indisprimary FROM pg_attribute a
LEFT JOIN pg_index i ON i.indrelid = a.attrelid AND a.attnum = ANY (i.indkey)
WHERE a.attrelid = 'daily'::regclass AND a.attnum > 0 ORDER BY a.attnum;

SELECT c.relname, c.relkind, obj_description(c.oid, 'pg_class') FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = ANY (current_schemas(false)) AND c.relkind = ANY ('{r,v}') AND c.relname <> ALL (ARRAY['other']);

SELECT 1 = ANY (ARRAY[1, NULL]), 2 = ANY (ARRAY[1, NULL]), 2 = ANY (ARRAY[1]), NULL::int = ANY (ARRAY[1]),
  NULL::int = ANY ('{}'::int[]), 1 = ANY (NULL::int[]), 2 <> ALL (ARRAY[1, NULL]), 2 = ANY ('{1,2}'), 2 = ANY (SELECT 2);

SELECT k.conname, a.attname FROM (
  SELECT conname, conrelid, conkey, generate_series(array_lower(conkey, 1), array_upper(conkey, 1)) AS i
  FROM pg_constraint WHERE contype = 'f') k
JOIN pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = k.conkey[k.i];

SELECT generate_series(1, 3);

SELECT (information_schema._pg_expandarray(indkey)).n, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid = 'daily'::regclass;

SELECT t.typname, t.oid::bigint, t.typlen, e.typname FROM pg_type t LEFT JOIN pg_type e ON e.oid = t.typelem
WHERE t.typname IN ('int8', '_int8', 'numeric', 'date', 'timestamptz', 'text', 'bool') ORDER BY t.oid;
