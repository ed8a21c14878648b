-- Fills the catalog from the tables cairn_*, and defines the functions of PostgreSQL's that tools call.
-- The fixed numbers are PostgreSQL's own, but for 16384, the schema of the virtual tables.

INSERT INTO pg_namespace (oid, nspname, nspowner)
VALUES (11, 'pg_catalog', 10), (13000, 'information_schema', 10), (16384, 'metrics', 10);
INSERT INTO pg_roles (oid, rolname, rolinherit, rolcanlogin, rolconnlimit) VALUES (10, 'cairn', true, true, -1);
INSERT INTO pg_user (usesysid, usename) VALUES (10, 'cairn');
INSERT INTO pg_am (oid, amname, amtype) VALUES (2, 'heap', 't');
INSERT INTO pg_tablespace (oid, spcname, spcowner) VALUES (1663, 'pg_default', 10);
INSERT INTO pg_database (oid, datname, datdba, encoding, datlocprovider, datallowconn, datconnlimit, dattablespace, datcollate, datctype)
VALUES (5, 'cairn', 10, 6, 'c', true, -1, 1663, 'C', 'C');
INSERT INTO pg_settings (name, setting, vartype, source)
SELECT unnest(map_keys(cairn_setting_map())), unnest(map_values(cairn_setting_map())), 'string', 'default';

-- Npgsql tells an array from another type by the name of its receive function.
INSERT INTO pg_proc (oid, proname, pronamespace, proowner, prokind)
SELECT 8000 + oid::INTEGER, name || 'recv', 11, 10, 'f' FROM cairn_types
UNION ALL VALUES (2400, 'array_recv', 11, 10, 'f'), (750, 'array_in', 11, 10, 'f');
INSERT INTO pg_type (oid, typname, typlen, typcategory, typelem, typarray, typinput, typreceive)
SELECT oid, name, length, category, 0, array_oid, 0, 8000 + oid::INTEGER FROM cairn_types
UNION ALL SELECT array_oid, '_' || name, '-1', 'A', oid::INTEGER, '0', 750, 2400 FROM cairn_types;
UPDATE pg_type SET typnamespace = 11, typowner = 10, typtype = 'b', typisdefined = true, typdelim = ',', typtypmod = -1,
  typalign = 'i', typstorage = CASE WHEN typlen > 0 THEN 'p' WHEN typname = 'numeric' THEN 'm' ELSE 'x' END;

INSERT INTO pg_class (oid, relname, relnamespace, relowner, relam, reltuples, relpersistence, relkind, relnatts, relispopulated, relreplident)
SELECT oid, name, 16384, 10, 2, -1, 'p', 'r', (SELECT count(*) FROM cairn_columns WHERE relation = t.oid), true, 'd' FROM cairn_tables t
UNION ALL VALUES ('1259', 'pg_class', 11, 10, 2, -1, 'p', 'r', 0, true, 'n'), ('2615', 'pg_namespace', 11, 10, 2, -1, 'p', 'r', 0, true, 'n');
INSERT INTO pg_attribute (attrelid, attname, atttypid, attstattarget, attlen, attnum, atttypmod, attalign, attstorage, attcompression, attidentity, attgenerated, attislocal)
SELECT relation, name, type, -1, typlen, place, modifier, typalign, typstorage, '', '', '', true
FROM cairn_columns JOIN pg_type ON oid = type::BIGINT;
INSERT INTO pg_description (objoid, classoid, objsubid, description)
SELECT oid, 1259, '0', description FROM cairn_tables WHERE description <> ''
UNION ALL SELECT relation, 1259, place, description FROM cairn_columns WHERE description <> '';
INSERT INTO pg_tables (schemaname, tablename, tableowner) SELECT 'metrics', name, 'cairn' FROM cairn_tables;

-- A macro's argument is pasted into its subquery, so these have columns that no query of a client's names.
CREATE TABLE cairn_type_names AS
SELECT oid::BIGINT AS _oid, name AS _name, sql AS _sql FROM cairn_types
UNION ALL SELECT array_oid::BIGINT, '_' || name, sql || '[]' FROM cairn_types;
CREATE TABLE cairn_class_names AS SELECT oid AS _oid, relname AS _name FROM pg_class;
CREATE TABLE cairn_schema_names AS SELECT oid AS _oid, nspname AS _name FROM pg_namespace;
CREATE TABLE cairn_function_names AS SELECT oid AS _oid, proname AS _name FROM pg_proc;
CREATE TABLE cairn_comments AS SELECT objoid AS _oid, objsubid AS _place, description AS _text FROM pg_description;

CREATE MACRO cairn_named(_column, _value) AS _value;
CREATE MACRO cairn_array(_text) AS list_filter(string_split(replace(trim(_text, '{}'), '"', ''), ','), lambda _one: _one <> '');
CREATE MACRO cairn_any(_x, _array) AS coalesce(list_bool_or(list_transform(_array, lambda _one: _one = _x)), false)
  OR CASE WHEN _array IS NULL OR len(_array) > list_count(_array) OR (_x IS NULL AND len(_array) > 0) THEN NULL ELSE false END;
CREATE MACRO cairn_matches(_text, _pattern) AS regexp_matches(_text, _pattern, 'i');
CREATE MACRO cairn_mismatches(_text, _pattern) AS NOT regexp_matches(_text, _pattern, 'i');
CREATE MACRO cairn_last_name(_x) AS regexp_replace(replace(_x::VARCHAR, '"', ''), '^(metrics|pg_catalog)\.', '');
CREATE MACRO to_regclass(_x) AS coalesce(try_cast(_x AS BIGINT), (SELECT min(_oid) FROM cairn_class_names WHERE _name = cairn_last_name(_x)));
CREATE MACRO to_regtype(_x) AS coalesce(try_cast(_x AS BIGINT), (SELECT min(_oid) FROM cairn_type_names WHERE cairn_last_name(_x) IN (_name, _sql)));
CREATE MACRO to_regnamespace(_x) AS coalesce(try_cast(_x AS BIGINT), (SELECT min(_oid) FROM cairn_schema_names WHERE _name = cairn_last_name(_x)));
CREATE MACRO to_regproc(_x) AS coalesce(try_cast(_x AS BIGINT), (SELECT min(_oid) FROM cairn_function_names WHERE _name = cairn_last_name(_x)));
CREATE MACRO cairn_regproc_text(_x) AS (SELECT min(_name) FROM cairn_function_names WHERE _oid = _x);
CREATE MACRO cairn_regclass_text(_x) AS (SELECT min(_name) FROM cairn_class_names WHERE _oid = _x);
CREATE MACRO cairn_regtype_text(_x) AS (SELECT min(_sql) FROM cairn_type_names WHERE _oid = _x);
CREATE MACRO cairn_regnamespace_text(_x) AS (SELECT min(_name) FROM cairn_schema_names WHERE _oid = _x);

CREATE MACRO format_type(_type, _modifier) AS cairn_regtype_text(_type)
  || CASE WHEN _type = 1700 AND _modifier > 0 THEN '(' || ((_modifier - 4) >> 16) || ',' || ((_modifier - 4) & 65535) || ')' ELSE '' END;
CREATE MACRO col_description(_relation, _column) AS (SELECT min(_text) FROM cairn_comments WHERE _oid = _relation AND _place = _column);
CREATE MACRO obj_description(_object) AS col_description(_object, 0), (_object, _catalog) AS col_description(_object, 0);
CREATE MACRO shobj_description(_object, _catalog) AS NULL::VARCHAR;
CREATE MACRO cairn_setting(_setting) AS map_values(cairn_setting_map())[
  list_position(list_transform(map_keys(cairn_setting_map()), lambda _one: lower(_one)), lower(_setting))];
CREATE MACRO current_setting(_setting) AS cairn_setting(_setting), (_setting, _missing) AS cairn_setting(_setting);
CREATE MACRO set_config(_setting, _value, _local) AS _value;
CREATE MACRO version() AS 'PostgreSQL 15.0 (Cairn)';
CREATE MACRO current_database() AS 'cairn';
CREATE MACRO current_schema() AS 'metrics';
CREATE MACRO current_schemas(_implicit) AS CASE WHEN _implicit THEN ['pg_catalog', 'metrics'] ELSE ['metrics'] END;
CREATE MACRO quote_ident(_text) AS CASE WHEN regexp_full_match(_text, '[a-z_][a-z0-9_]*') THEN _text ELSE '"' || replace(_text, '"', '""') || '"' END;
CREATE MACRO format(_pattern, _a) AS regexp_replace(_pattern, '%[Is]', _a),
  (_pattern, _a, _b) AS regexp_replace(regexp_replace(_pattern, '%[Is]', _a), '%[Is]', _b);
CREATE MACRO replace(_text, _old, _new) AS system.main.replace(_text, _old, left(_new, length(_old) + 1));
CREATE MACRO array_lower(_array, _dimension) AS CASE WHEN len(_array) > 0 THEN 1 END;
CREATE MACRO array_upper(_array, _dimension) AS nullif(len(_array), 0);
CREATE MACRO pg_backend_pid() AS 1;
CREATE MACRO pg_is_in_recovery() AS false;
CREATE MACRO pg_my_temp_schema() AS 0;
CREATE MACRO pg_is_other_temp_schema(_schema) AS false;
CREATE MACRO pg_client_encoding() AS 'UTF8';
CREATE MACRO pg_encoding_to_char(_encoding) AS 'UTF8';
CREATE MACRO pg_get_userbyid(_user) AS 'cairn';
CREATE MACRO pg_table_is_visible(_oid) AS true;
CREATE MACRO pg_type_is_visible(_oid) AS true;
CREATE MACRO pg_function_is_visible(_oid) AS true;
CREATE MACRO pg_relation_is_publishable(_oid) AS false;
CREATE MACRO pg_has_role(_a, _b) AS true, (_a, _b, _c) AS true;
CREATE MACRO cairn_may(_privilege) AS regexp_matches(_privilege, 'select|usage|connect', 'i');
CREATE MACRO has_table_privilege(_a, _privilege) AS cairn_may(_privilege), (_a, _b, _privilege) AS cairn_may(_privilege);
CREATE MACRO has_any_column_privilege(_a, _privilege) AS cairn_may(_privilege), (_a, _b, _privilege) AS cairn_may(_privilege);
CREATE MACRO has_column_privilege(_a, _b, _privilege) AS cairn_may(_privilege), (_a, _b, _c, _privilege) AS cairn_may(_privilege);
CREATE MACRO has_schema_privilege(_a, _privilege) AS cairn_may(_privilege), (_a, _b, _privilege) AS cairn_may(_privilege);
CREATE MACRO has_database_privilege(_a, _privilege) AS cairn_may(_privilege), (_a, _b, _privilege) AS cairn_may(_privilege);
CREATE MACRO pg_table_size(_oid) AS 0;
CREATE MACRO pg_relation_size(_oid) AS 0;
CREATE MACRO pg_total_relation_size(_oid) AS 0;
CREATE MACRO pg_database_size(_name) AS 0;
CREATE MACRO pg_size_pretty(_bytes) AS _bytes || ' bytes';

-- A virtual table has no default, index, constraint, trigger or partition.
CREATE MACRO pg_get_expr(_a, _b) AS NULL::VARCHAR, (_a, _b, _c) AS NULL::VARCHAR;
CREATE MACRO pg_get_indexdef(_a) AS NULL::VARCHAR, (_a, _b, _c) AS NULL::VARCHAR;
CREATE MACRO pg_get_constraintdef(_a) AS NULL::VARCHAR, (_a, _b) AS NULL::VARCHAR;
CREATE MACRO pg_get_viewdef(_a) AS NULL::VARCHAR, (_a, _b) AS NULL::VARCHAR;
CREATE MACRO pg_get_triggerdef(_a) AS NULL::VARCHAR, (_a, _b) AS NULL::VARCHAR;
CREATE MACRO pg_get_serial_sequence(_a, _b) AS NULL::VARCHAR;
CREATE MACRO pg_get_partkeydef(_a) AS NULL::VARCHAR;
CREATE MACRO pg_get_statisticsobjdef_columns(_a) AS NULL::VARCHAR;
CREATE MACRO pg_get_function_result(_a) AS NULL::VARCHAR;
CREATE MACRO pg_get_function_arguments(_a) AS NULL::VARCHAR;
CREATE MACRO pg_indexam_has_property(_a, _b) AS false;
CREATE MACRO json_build_object(_a, _b, _c, _d, _e, _f, _g, _h, _i, _j, _k, _l, _m, _n) AS NULL::VARCHAR;
CREATE MACRO info._pg_expandarray(_array) AS {'x': _array[1], 'n': 1};
CREATE MACRO pg_partition_ancestors(_oid) AS TABLE SELECT 0 AS relid WHERE false;
CREATE MACRO pg_options_to_table(_options) AS TABLE SELECT '' AS option_name, '' AS option_value WHERE false;
CREATE MACRO pg_get_keywords() AS TABLE SELECT 'measure' AS word, 'U' AS catcode, 'unreserved' AS catdesc;

INSERT INTO info.schemata (catalog_name, schema_name, schema_owner) SELECT 'cairn', nspname, 'cairn' FROM pg_namespace;
INSERT INTO info.character_sets (character_set_name, character_repertoire, form_of_use) VALUES ('UTF8', 'UCS', 'UTF8');
INSERT INTO info.tables (table_catalog, table_schema, table_name, table_type, is_insertable_into, is_typed)
SELECT 'cairn', 'metrics', name, 'BASE TABLE', 'NO', 'NO' FROM cairn_tables;
INSERT INTO info.table_privileges SELECT 'cairn', 'PUBLIC', 'cairn', 'metrics', name, 'SELECT', 'NO', 'YES' FROM cairn_tables;
INSERT INTO info.columns BY NAME
SELECT 'cairn' AS table_catalog, 'metrics' AS table_schema, relname AS table_name, attname AS column_name, attnum AS ordinal_position,
  'YES' AS is_nullable, CASE WHEN typcategory = 'A' THEN 'ARRAY' ELSE cairn_regtype_text(atttypid) END AS data_type,
  CASE WHEN typname = 'text' THEN 1073741824 END AS character_octet_length,
  CASE typname WHEN 'numeric' THEN (atttypmod - 4) >> 16 WHEN 'float4' THEN 24 WHEN 'float8' THEN 53
    ELSE CASE WHEN typcategory = 'N' THEN 8 * typlen END END AS numeric_precision,
  CASE WHEN typname = 'numeric' THEN 10 WHEN typcategory = 'N' THEN 2 END AS numeric_precision_radix,
  CASE WHEN typname = 'numeric' THEN (atttypmod - 4) & 65535 WHEN typname LIKE 'int_' THEN 0 END AS numeric_scale,
  CASE WHEN typname = 'date' THEN 0 WHEN typcategory = 'D' THEN 6 END AS datetime_precision,
  'cairn' AS udt_catalog, 'pg_catalog' AS udt_schema, typname AS udt_name, attnum AS dtd_identifier, 'NO' AS is_self_referencing,
  'NO' AS is_identity, 'NO' AS identity_cycle, 'NEVER' AS is_generated, 'NO' AS is_updatable
FROM pg_attribute JOIN pg_class c ON c.oid = attrelid JOIN pg_type t ON t.oid = atttypid;
