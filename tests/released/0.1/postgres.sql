SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public._wharf_state (
    name character varying(250) NOT NULL,
    part integer NOT NULL,
    fence character varying(16) NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.by_changes (
    id bigint NOT NULL,
    total numeric(12,2),
    at timestamp without time zone,
    note text
);
CREATE TABLE public.by_id (
    id bigint NOT NULL,
    total numeric(12,2),
    at timestamp without time zone,
    note text
);
CREATE TABLE public.by_time (
    id bigint NOT NULL,
    total numeric(12,2),
    at timestamp without time zone,
    note text
);
INSERT INTO public._wharf_state VALUES ('by_id-ea1854ce7309fa53', 0, 'e6d63234137420b6', '{"format":1,"table":"by_id","source":"/srv/files/shop.db orders","saved_at":1799417032451212,"witness":{"rows":1,"column":"id","axis":"number","least":"5"},"column":"id","axis":"number","value":"5","hashed_columns":["id"],"hashes_key":true,"files_behind":"AA==","files_at_floor":"AA==","window":"AQABvjSdyzrjDQMBAAFxo2nt6x/tQgIAAXNWmm6oHC8HAQABN8eOplDOzFk="}');
INSERT INTO public._wharf_state VALUES ('by_time-dd392ff02cbb74d8', 0, '3cd0caa98e80401c', '{"format":1,"table":"by_time","source":"/srv/files/shop.db orders","saved_at":1799417032624718,"witness":{"rows":1,"column":"at","axis":"local_time","least":"2025-03-01 12:30:00.250"},"column":"at","axis":"local_time","value":"2025-03-01 12:30:00.250","hashed_columns":["id"],"hashes_key":true,"files_behind":"AA==","files_at_floor":"AA==","window":"oLWLvgYAAb40ncs64w0DkBwAAnNWmm6oHC8HcaNp7esf7UKYKoDlmncBN8eOplDOzFk="}');
INSERT INTO public._wharf_state VALUES ('by_changes-fdaf8f3f4ffc383c', 0, 'd7301edc9a74231a', '{"format":1,"table":"by_changes","source":"/srv/files/shop.db orders","saved_at":1799417032827121,"witness":{"rows":4},"record":"dca4d73117bec6c6"}');
INSERT INTO public.by_changes VALUES (1, 10.50, '2025-03-01 10:00:00', 'süß');
INSERT INTO public.by_changes VALUES (2, 0.01, '2025-03-01 11:00:00', NULL);
INSERT INTO public.by_changes VALUES (4, 7.00, '2025-03-01 11:00:00', 'a "b"');
INSERT INTO public.by_changes VALUES (5, 99.99, '2025-03-01 12:30:00.25', '');
INSERT INTO public.by_id VALUES (1, 10.50, '2025-03-01 10:00:00', 'süß');
INSERT INTO public.by_id VALUES (2, 0.01, '2025-03-01 11:00:00', NULL);
INSERT INTO public.by_id VALUES (4, 7.00, '2025-03-01 11:00:00', 'a "b"');
INSERT INTO public.by_id VALUES (5, 99.99, '2025-03-01 12:30:00.25', '');
INSERT INTO public.by_time VALUES (1, 10.50, '2025-03-01 10:00:00', 'süß');
INSERT INTO public.by_time VALUES (2, 0.01, '2025-03-01 11:00:00', NULL);
INSERT INTO public.by_time VALUES (4, 7.00, '2025-03-01 11:00:00', 'a "b"');
INSERT INTO public.by_time VALUES (5, 99.99, '2025-03-01 12:30:00.25', '');
ALTER TABLE ONLY public._wharf_state
    ADD CONSTRAINT _wharf_state_pkey PRIMARY KEY (name, part);
ALTER TABLE ONLY public.by_changes
    ADD CONSTRAINT by_changes_pkey PRIMARY KEY (id);
