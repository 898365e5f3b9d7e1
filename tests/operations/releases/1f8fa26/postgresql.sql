--
-- PostgreSQL database dump
--


-- Dumped from database version 15.20 (Debian 15.20-0+deb12u1)
-- Dumped by pg_dump version 15.20 (Debian 15.20-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

--
-- Name: refuse(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
            BEGIN RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0]; END $$;


SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: unguarded; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.unguarded (
    id bigint NOT NULL
);


--
-- Name: unguarded(); Type: FUNCTION; Schema: public; Owner: -
--

CREATE FUNCTION public.unguarded() RETURNS boolean
    LANGUAGE sql
    RETURN (EXISTS (SELECT 1 FROM public.unguarded));


--
-- Name: alembic_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: alerts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alerts (
    trouble text NOT NULL,
    seen_at timestamp with time zone NOT NULL
);


--
-- Name: allowance_use; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.allowance_use (
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    month text NOT NULL,
    credits bigint NOT NULL,
    CONSTRAINT ck_allowance_use_never_negative CHECK ((credits >= 0))
);


--
-- Name: appointment_attendees; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.appointment_attendees (
    appointment_id bigint NOT NULL,
    "position" bigint NOT NULL,
    own_id text,
    name text,
    email text,
    phone text,
    sealed_slack text,
    locale text,
    timezone text,
    own_values json NOT NULL,
    via json
);


--
-- Name: appointment_changes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.appointment_changes (
    id bigint NOT NULL,
    appointment_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    status text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone,
    notification text
);


--
-- Name: appointment_changes_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.appointment_changes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: appointment_changes_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.appointment_changes_id_seq OWNED BY public.appointment_changes.id;


--
-- Name: appointment_reminders; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.appointment_reminders (
    appointment_id bigint NOT NULL,
    fingerprint text NOT NULL,
    channel text NOT NULL,
    minutes bigint NOT NULL,
    queued_at timestamp with time zone NOT NULL,
    notification text NOT NULL
);


--
-- Name: appointment_rules_planned; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.appointment_rules_planned (
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    channel text NOT NULL,
    changed_at timestamp with time zone NOT NULL
);


--
-- Name: appointments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.appointments (
    id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    own_id text NOT NULL,
    server_id bigint NOT NULL,
    version bigint,
    status text NOT NULL,
    starts_at timestamp with time zone NOT NULL,
    ends_at timestamp with time zone,
    timezone text,
    shared_values json NOT NULL,
    booked_at timestamp with time zone NOT NULL,
    moved_at timestamp with time zone,
    moves bigint NOT NULL,
    confirmed_for text,
    marked_reminded boolean,
    look_at timestamp with time zone,
    CONSTRAINT ck_appointments_ends_at CHECK ((ends_at >= starts_at))
);


--
-- Name: appointments_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.appointments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: appointments_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.appointments_id_seq OWNED BY public.appointments.id;


--
-- Name: audit_log; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    subject text NOT NULL,
    before json,
    after json
);


--
-- Name: audit_log_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: audit_log_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.audit_log_id_seq OWNED BY public.audit_log.id;


--
-- Name: balance_readings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.balance_readings (
    provider text NOT NULL,
    at timestamp with time zone NOT NULL,
    amount text NOT NULL
);


--
-- Name: balances; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.balances (
    organisation_id bigint NOT NULL,
    credit bigint NOT NULL,
    warned_low boolean DEFAULT false NOT NULL,
    warned_out boolean DEFAULT false NOT NULL,
    CONSTRAINT ck_balances_never_negative CHECK ((credit >= 0))
);


--
-- Name: batches; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.batches (
    id bigint NOT NULL,
    public_id text NOT NULL,
    organisation_id bigint NOT NULL,
    server_id bigint,
    product_id bigint,
    template text,
    title text,
    retry_of text,
    reason text,
    detail text,
    duplicates bigint NOT NULL,
    total bigint NOT NULL,
    queued bigint NOT NULL,
    sent bigint NOT NULL,
    delivered bigint NOT NULL,
    undelivered bigint NOT NULL,
    failed bigint NOT NULL,
    unknown bigint NOT NULL,
    cancelled bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    moved_at timestamp with time zone NOT NULL,
    cancelled_at timestamp with time zone,
    finished_at timestamp with time zone,
    settled_at timestamp with time zone,
    CONSTRAINT ck_batches_counts_add_up CHECK ((total = ((((((queued + sent) + delivered) + undelivered) + failed) + unknown) + cancelled)))
);


--
-- Name: batches_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.batches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: batches_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.batches_id_seq OWNED BY public.batches.id;


--
-- Name: block_history; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.block_history (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    channel text NOT NULL,
    address text NOT NULL,
    organisation_id bigint,
    cause text,
    reason text,
    detail text,
    email text,
    CONSTRAINT ck_block_history_a_lift_has_a_reason CHECK (((action <> 'lifted'::text) OR (reason IS NOT NULL)))
);


--
-- Name: block_history_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.block_history_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: block_history_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.block_history_id_seq OWNED BY public.block_history.id;


--
-- Name: blocks; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.blocks (
    id bigint NOT NULL,
    public_id text NOT NULL,
    channel text NOT NULL,
    address text NOT NULL,
    organisation_id bigint,
    cause text NOT NULL,
    detail text,
    email text,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT ck_blocks_channel CHECK ((channel = ANY (ARRAY['email'::text, 'sms'::text]))),
    CONSTRAINT ck_blocks_only_an_unsubscribe_names_an_organisation CHECK ((((cause = 'unsubscribed'::text) AND (organisation_id IS NOT NULL)) OR ((organisation_id IS NULL) AND (cause = ANY (ARRAY['bounced'::text, 'complained'::text, 'soft_bounces'::text, 'by_hand'::text])))))
);


--
-- Name: blocks_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.blocks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: blocks_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.blocks_id_seq OWNED BY public.blocks.id;


--
-- Name: credit_notices; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.credit_notices (
    public_id text NOT NULL,
    organisation_id bigint NOT NULL,
    notice text NOT NULL,
    credit bigint NOT NULL,
    low_mark bigint NOT NULL,
    raised_at timestamp with time zone NOT NULL
);


--
-- Name: deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.deliveries (
    id bigint NOT NULL,
    notification_id bigint NOT NULL,
    "position" bigint NOT NULL,
    channel text NOT NULL,
    state text NOT NULL,
    begun boolean NOT NULL,
    reason text,
    detail text,
    leg text,
    provider_id text,
    changed_at timestamp with time zone,
    CONSTRAINT ck_deliveries_state CHECK (((state = 'queued'::text) OR (state = 'sent'::text) OR (state = 'delivered'::text) OR (state = 'undelivered'::text) OR (state = 'failed'::text) OR (state = 'unknown'::text) OR (state = 'skipped'::text) OR (state = 'cancelled'::text)))
);


--
-- Name: deliveries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: deliveries_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.deliveries_id_seq OWNED BY public.deliveries.id;


--
-- Name: delivery_attempts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.delivery_attempts (
    id bigint NOT NULL,
    delivery_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    outcome text NOT NULL,
    detail text
);


--
-- Name: delivery_attempts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.delivery_attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: delivery_attempts_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.delivery_attempts_id_seq OWNED BY public.delivery_attempts.id;


--
-- Name: email_recipients; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.email_recipients (
    id bigint NOT NULL,
    public_id text NOT NULL,
    email_id bigint NOT NULL,
    address text NOT NULL,
    name text,
    state text NOT NULL,
    reason text,
    detail text,
    mailer text,
    provider_id text,
    at timestamp with time zone NOT NULL,
    rounds bigint NOT NULL,
    passed_over text NOT NULL,
    in_doubt_since timestamp with time zone,
    CONSTRAINT ck_email_recipients_state CHECK ((state = ANY (ARRAY['queued'::text, 'sent'::text, 'failed'::text, 'unknown'::text, 'blocked'::text, 'bounced'::text, 'complained'::text])))
);


--
-- Name: email_recipients_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.email_recipients_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: email_recipients_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.email_recipients_id_seq OWNED BY public.email_recipients.id;


--
-- Name: email_usage; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.email_usage (
    organisation_id bigint NOT NULL,
    day date NOT NULL,
    product_id bigint NOT NULL,
    recipients bigint NOT NULL
);


--
-- Name: emails; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.emails (
    id bigint NOT NULL,
    public_id text NOT NULL,
    organisation_id bigint,
    server_id bigint,
    product_id bigint,
    kind text NOT NULL,
    reference text,
    correlation_id text,
    from_name text NOT NULL,
    from_address text,
    reply_to text,
    subject text NOT NULL,
    html text NOT NULL,
    text text NOT NULL,
    reason text,
    detail text,
    created_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    erased_at timestamp with time zone,
    leg_of bigint,
    uid text,
    CONSTRAINT ck_emails_kind CHECK (((kind = 'transactional'::text) OR ((kind = 'announcement'::text) AND (organisation_id IS NOT NULL))))
);


--
-- Name: emails_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.emails_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: emails_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.emails_id_seq OWNED BY public.emails.id;


--
-- Name: gateways; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.gateways (
    driver text NOT NULL,
    sealed_credentials text NOT NULL,
    base_url text,
    paused boolean NOT NULL,
    last_error text,
    last_error_at timestamp with time zone
);


--
-- Name: idempotency_keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.idempotency_keys (
    server_id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    key text NOT NULL,
    fingerprint text NOT NULL,
    record text NOT NULL,
    turned_down boolean NOT NULL
);


--
-- Name: inbox_items; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inbox_items (
    id bigint NOT NULL,
    uid text NOT NULL,
    inbox_id bigint NOT NULL,
    kind text NOT NULL,
    data_json text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    read_at timestamp with time zone
);


--
-- Name: inbox_items_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.inbox_items_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: inbox_items_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.inbox_items_id_seq OWNED BY public.inbox_items.id;


--
-- Name: inboxes; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inboxes (
    id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    own_id text NOT NULL,
    unread bigint NOT NULL,
    CONSTRAINT ck_inboxes_unread CHECK ((unread >= 0))
);


--
-- Name: inboxes_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.inboxes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: inboxes_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.inboxes_id_seq OWNED BY public.inboxes.id;


--
-- Name: keys; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.keys (
    id bigint NOT NULL,
    public_id text NOT NULL,
    server_id bigint NOT NULL,
    secret_hash text NOT NULL,
    scopes json NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone
);


--
-- Name: keys_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.keys_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: keys_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.keys_id_seq OWNED BY public.keys.id;


--
-- Name: leases; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.leases (
    lane text NOT NULL,
    token text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: ledger; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.ledger (
    id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    kind text NOT NULL,
    amount bigint NOT NULL,
    balance_after bigint NOT NULL,
    message text,
    reason text,
    note text,
    actor text,
    at timestamp with time zone NOT NULL,
    batch text,
    before_run bigint,
    payment text,
    CONSTRAINT ck_ledger_bought_by_a_payment CHECK (((kind = 'bought'::text) = (payment IS NOT NULL))),
    CONSTRAINT ck_ledger_explained CHECK ((((kind = 'bought'::text) AND (amount > 0)) OR ((kind = 'spent'::text) AND (amount < 0) AND (message IS NOT NULL)) OR ((kind = 'given_back'::text) AND (amount > 0) AND (message IS NOT NULL)) OR ((kind = 'adjusted'::text) AND (reason IS NOT NULL) AND (note IS NOT NULL) AND (actor IS NOT NULL)))),
    CONSTRAINT ck_ledger_never_negative CHECK ((balance_after >= 0))
);


--
-- Name: ledger_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.ledger_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: ledger_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.ledger_id_seq OWNED BY public.ledger.id;


--
-- Name: mail_events; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mail_events (
    source text NOT NULL,
    event_id text NOT NULL,
    word text NOT NULL,
    received_at timestamp with time zone NOT NULL
);


--
-- Name: mail_reports; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mail_reports (
    public_id text NOT NULL,
    source text NOT NULL,
    event_id text NOT NULL,
    outcome text NOT NULL,
    provider_id text NOT NULL,
    address text NOT NULL,
    email text,
    diagnostic text,
    received_at timestamp with time zone NOT NULL
);


--
-- Name: mailer_use; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mailer_use (
    mailer_id bigint NOT NULL,
    day date NOT NULL,
    letters bigint NOT NULL
);


--
-- Name: mailers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.mailers (
    id bigint NOT NULL,
    name text NOT NULL,
    driver text NOT NULL,
    "position" bigint NOT NULL,
    sealed_settings text NOT NULL,
    settings_changed_at timestamp with time zone NOT NULL,
    per_second bigint,
    in_flight bigint NOT NULL,
    monthly_quota bigint,
    month_starts_on bigint NOT NULL,
    last_error text,
    last_error_at timestamp with time zone,
    CONSTRAINT ck_mailers_can_send CHECK (((per_second > 0) AND (in_flight > 0))),
    CONSTRAINT ck_mailers_month_starts_on CHECK (((month_starts_on >= 1) AND (month_starts_on <= 31)))
);


--
-- Name: mailers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.mailers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: mailers_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.mailers_id_seq OWNED BY public.mailers.id;


--
-- Name: members; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.members (
    id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    email text NOT NULL,
    role text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT ck_members_role CHECK ((role = ANY (ARRAY['owner'::text, 'billing'::text, 'viewer'::text])))
);


--
-- Name: members_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.members_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: members_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.members_id_seq OWNED BY public.members.id;


--
-- Name: messages; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.messages (
    id bigint NOT NULL,
    public_id text NOT NULL,
    organisation_id bigint NOT NULL,
    server_id bigint,
    product_id bigint,
    batch_id bigint,
    kind text NOT NULL,
    reference text,
    correlation_id text,
    resend_of text,
    resent_by text,
    recipient text NOT NULL,
    template text,
    title text,
    text text NOT NULL,
    held_secret boolean NOT NULL,
    segments bigint NOT NULL,
    month text NOT NULL,
    paid_from text,
    state text NOT NULL,
    reason text,
    detail text,
    provider text,
    provider_id text,
    sender text,
    created_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    handed_at timestamp with time zone,
    settled_at timestamp with time zone,
    look_up_at timestamp with time zone,
    used_on date,
    leg_of bigint,
    CONSTRAINT ck_messages_segments CHECK (((segments >= 1) AND (segments <= 10))),
    CONSTRAINT ck_messages_state CHECK (((state = 'queued'::text) OR (state = 'sent'::text) OR (state = 'unknown'::text) OR (state = 'delivered'::text) OR (state = 'undelivered'::text) OR (state = 'failed'::text)))
);


--
-- Name: messages_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: messages_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.messages_id_seq OWNED BY public.messages.id;


--
-- Name: monthly_counts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.monthly_counts (
    organisation_id bigint NOT NULL,
    month text NOT NULL,
    texts bigint NOT NULL,
    CONSTRAINT ck_monthly_counts_never_negative CHECK ((texts >= 0))
);


--
-- Name: notification_channels; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notification_channels (
    id bigint NOT NULL,
    public_id text NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    channel text NOT NULL,
    active boolean NOT NULL,
    sealed_account text,
    changed_at timestamp with time zone NOT NULL
);


--
-- Name: notification_channels_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.notification_channels_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: notification_channels_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.notification_channels_id_seq OWNED BY public.notification_channels.id;


--
-- Name: notification_people; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notification_people (
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    own_id text NOT NULL,
    name text,
    email text,
    phone text,
    sealed_slack text,
    locale text,
    timezone text,
    muted json NOT NULL,
    changed_at timestamp with time zone NOT NULL
);


--
-- Name: notification_recipients; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notification_recipients (
    notification_id bigint NOT NULL,
    "position" bigint NOT NULL,
    audience text NOT NULL,
    own_id text,
    values_json text,
    name text,
    email text,
    phone text,
    sealed_slack text,
    locale text,
    timezone text,
    erased_at timestamp with time zone
);


--
-- Name: notification_rules; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notification_rules (
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    event text NOT NULL,
    channel text NOT NULL,
    enabled boolean NOT NULL,
    offsets json NOT NULL,
    changed_at timestamp with time zone NOT NULL
);


--
-- Name: notification_wordings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notification_wordings (
    id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    event text NOT NULL,
    channel text NOT NULL,
    audience text NOT NULL,
    locale text NOT NULL,
    parts json NOT NULL,
    changed_at timestamp with time zone NOT NULL
);


--
-- Name: notification_wordings_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.notification_wordings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: notification_wordings_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.notification_wordings_id_seq OWNED BY public.notification_wordings.id;


--
-- Name: notifications; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notifications (
    id bigint NOT NULL,
    public_id text NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    server_id bigint NOT NULL,
    event text NOT NULL,
    kind text NOT NULL,
    correlation_id text NOT NULL,
    reference text,
    topic text,
    about_id text,
    fingerprint text,
    reason text,
    detail text,
    shared_values json NOT NULL,
    content json NOT NULL,
    people bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone
);


--
-- Name: notifications_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.notifications_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: notifications_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.notifications_id_seq OWNED BY public.notifications.id;


--
-- Name: organisations; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.organisations (
    id bigint NOT NULL,
    public_id text NOT NULL,
    name text NOT NULL,
    country text,
    timezone text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: organisations_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.organisations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: organisations_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.organisations_id_seq OWNED BY public.organisations.id;


--
-- Name: outbox; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.outbox (
    id bigint NOT NULL,
    lane text NOT NULL,
    subject text NOT NULL,
    priority bigint NOT NULL,
    group_id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    run_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    attempts bigint NOT NULL,
    max_attempts bigint NOT NULL,
    claim_token text,
    claimed_at timestamp with time zone,
    claimed_for text,
    last_error text,
    correlation_id text,
    secret text
);


--
-- Name: outbox_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: outbox_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.outbox_id_seq OWNED BY public.outbox.id;


--
-- Name: own_mail_accounts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.own_mail_accounts (
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    active boolean NOT NULL,
    from_address text NOT NULL,
    sealed_settings text NOT NULL,
    changed_at timestamp with time zone NOT NULL
);


--
-- Name: packs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.packs (
    id bigint NOT NULL,
    public_id text NOT NULL,
    credits bigint NOT NULL,
    price bigint NOT NULL,
    currency text NOT NULL,
    withdrawn_at timestamp with time zone,
    CONSTRAINT ck_packs_worth_something CHECK (((credits > 0) AND (price > 0)))
);


--
-- Name: packs_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.packs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: packs_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.packs_id_seq OWNED BY public.packs.id;


--
-- Name: password_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.password_links (
    token_hash text NOT NULL,
    person_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: payments; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.payments (
    id bigint NOT NULL,
    public_id text NOT NULL,
    reference text NOT NULL,
    press text NOT NULL,
    organisation_id bigint NOT NULL,
    buyer text NOT NULL,
    gateway text NOT NULL,
    credits bigint NOT NULL,
    price bigint NOT NULL,
    currency text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    state text NOT NULL,
    detail text,
    checkout_url text,
    ask_at timestamp with time zone,
    receipt_number bigint,
    paid_at timestamp with time zone,
    paid_amount bigint,
    channel text,
    seller text,
    sold_to text,
    resolved_at timestamp with time zone,
    resolved_by text,
    note text,
    CONSTRAINT ck_payments_receipt_when_paid CHECK (((state = 'reversed'::text) OR ((state = 'paid'::text) = (receipt_number IS NOT NULL)))),
    CONSTRAINT ck_payments_state CHECK ((state = ANY (ARRAY['open'::text, 'abandoned'::text, 'failed'::text, 'cancelled'::text, 'paid'::text, 'held'::text, 'reversed'::text]))),
    CONSTRAINT ck_payments_worth_something CHECK (((credits > 0) AND (price > 0)))
);


--
-- Name: payments_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.payments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: payments_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.payments_id_seq OWNED BY public.payments.id;


--
-- Name: people; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.people (
    id bigint NOT NULL,
    public_id text NOT NULL,
    email text NOT NULL,
    staff_role text,
    timezone text,
    password_hash text,
    created_at timestamp with time zone NOT NULL,
    signed_in_at timestamp with time zone,
    CONSTRAINT ck_people_staff_role CHECK ((staff_role = ANY (ARRAY['admin'::text, 'support'::text])))
);


--
-- Name: people_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.people_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: people_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.people_id_seq OWNED BY public.people.id;


--
-- Name: products; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.products (
    id bigint NOT NULL,
    code text NOT NULL,
    name text NOT NULL,
    domain text
);


--
-- Name: products_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.products_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: products_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.products_id_seq OWNED BY public.products.id;


--
-- Name: providers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.providers (
    driver text NOT NULL,
    sealed_credentials text NOT NULL,
    base_url text,
    per_second bigint NOT NULL,
    in_flight bigint NOT NULL,
    role text,
    paused boolean NOT NULL,
    unknown_streak bigint NOT NULL,
    rests bigint NOT NULL,
    resting_since timestamp with time zone,
    resting_until timestamp with time zone,
    last_error text,
    last_error_at timestamp with time zone,
    last_report_at timestamp with time zone,
    balance text,
    balance_unit text,
    balance_at timestamp with time zone,
    group_size bigint DEFAULT '1'::bigint NOT NULL,
    CONSTRAINT ck_providers_can_send CHECK (((per_second > 0) AND (in_flight > 0)))
);


--
-- Name: purged_texts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.purged_texts (
    id bigint NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint,
    kind text NOT NULL,
    month text NOT NULL,
    paid_from text,
    state text NOT NULL,
    used_on date,
    texts bigint NOT NULL,
    segments bigint NOT NULL
);


--
-- Name: purged_texts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.purged_texts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: purged_texts_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.purged_texts_id_seq OWNED BY public.purged_texts.id;


--
-- Name: rate_windows; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rate_windows (
    name text NOT NULL,
    ends_at timestamp with time zone NOT NULL,
    drawn bigint NOT NULL
);


--
-- Name: receipt_count; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.receipt_count (
    id bigint NOT NULL,
    issued bigint NOT NULL
);


--
-- Name: receipt_count_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.receipt_count_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: receipt_count_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.receipt_count_id_seq OWNED BY public.receipt_count.id;


--
-- Name: second_factors; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.second_factors (
    person_id bigint NOT NULL,
    sealed_secret text NOT NULL,
    last_step bigint NOT NULL,
    wrong_in_a_row bigint NOT NULL,
    recovery_hashes json NOT NULL
);


--
-- Name: sender_names; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sender_names (
    id bigint NOT NULL,
    provider text NOT NULL,
    organisation_id bigint,
    name text NOT NULL,
    state text NOT NULL,
    reason text,
    requested_by text,
    submitted_at timestamp with time zone,
    decided_at timestamp with time zone,
    CONSTRAINT ck_sender_names_refusal_explained CHECK (((state <> 'refused'::text) OR (reason IS NOT NULL)))
);


--
-- Name: sender_names_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.sender_names_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: sender_names_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.sender_names_id_seq OWNED BY public.sender_names.id;


--
-- Name: sender_requests; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sender_requests (
    organisation_id bigint NOT NULL,
    name text NOT NULL,
    requested_by text NOT NULL,
    requested_at timestamp with time zone NOT NULL
);


--
-- Name: servers; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.servers (
    id bigint NOT NULL,
    public_id text NOT NULL,
    name text NOT NULL,
    product_id bigint,
    organisation_id bigint,
    finished_text boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    CONSTRAINT ck_servers_one_owner CHECK (((product_id IS NULL) <> (organisation_id IS NULL)))
);


--
-- Name: servers_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.servers_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: servers_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.servers_id_seq OWNED BY public.servers.id;


--
-- Name: sessions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sessions (
    token_hash text NOT NULL,
    person_id bigint NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: settings; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.settings (
    id bigint NOT NULL,
    key text NOT NULL,
    organisation_id bigint,
    value json NOT NULL
);


--
-- Name: settings_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.settings_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: settings_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.settings_id_seq OWNED BY public.settings.id;


--
-- Name: short_links; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.short_links (
    code text NOT NULL,
    organisation_id bigint NOT NULL,
    url text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: sms_reports; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.sms_reports (
    id bigint NOT NULL,
    public_id text NOT NULL,
    provider text NOT NULL,
    provider_id text NOT NULL,
    word text NOT NULL,
    believed boolean NOT NULL,
    outcome text,
    expired boolean NOT NULL,
    error_code text,
    recipient text,
    reference text,
    received_at timestamp with time zone NOT NULL,
    message text
);


--
-- Name: sms_reports_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.sms_reports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: sms_reports_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.sms_reports_id_seq OWNED BY public.sms_reports.id;


--
-- Name: submissions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.submissions (
    fingerprint text NOT NULL,
    at timestamp with time zone NOT NULL
);


--
-- Name: subscriptions; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.subscriptions (
    organisation_id bigint NOT NULL,
    product_id bigint NOT NULL,
    texts_a_month bigint NOT NULL,
    hosts json NOT NULL,
    CONSTRAINT ck_subscriptions_texts_a_month CHECK ((texts_a_month >= 0))
);


--
-- Name: tallies; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.tallies (
    name text NOT NULL,
    labels text NOT NULL,
    count bigint NOT NULL
);


--
-- Name: templates; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.templates (
    id bigint NOT NULL,
    code text NOT NULL,
    text text NOT NULL,
    secret_tokens json NOT NULL,
    company_paid boolean NOT NULL,
    updated_at timestamp with time zone NOT NULL
);


--
-- Name: templates_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.templates_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: templates_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.templates_id_seq OWNED BY public.templates.id;


--
-- Name: text_totals; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.text_totals (
    day date NOT NULL,
    provider text NOT NULL,
    outcome text NOT NULL,
    organisation_id bigint NOT NULL,
    texts bigint NOT NULL,
    segments bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL
);


--
-- Name: text_totals_mark; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.text_totals_mark (
    id bigint NOT NULL,
    at timestamp with time zone NOT NULL
);


--
-- Name: text_totals_mark_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.text_totals_mark_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: text_totals_mark_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.text_totals_mark_id_seq OWNED BY public.text_totals_mark.id;


--
-- Name: text_usage; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.text_usage (
    organisation_id bigint NOT NULL,
    day date NOT NULL,
    product_id bigint NOT NULL,
    company_paid boolean NOT NULL,
    texts bigint NOT NULL,
    segments bigint NOT NULL
);


--
-- Name: timed_runs; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.timed_runs (
    name text NOT NULL,
    next_at timestamp with time zone NOT NULL
);


--
-- Name: unguarded_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.unguarded_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: unguarded_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.unguarded_id_seq OWNED BY public.unguarded.id;


--
-- Name: uploads; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.uploads (
    id bigint NOT NULL,
    public_id text NOT NULL,
    organisation_id bigint NOT NULL,
    product_id bigint,
    template text,
    title text,
    text text,
    source text NOT NULL,
    rows json NOT NULL,
    created_at timestamp with time zone NOT NULL,
    batch text,
    fingerprint text
);


--
-- Name: uploads_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.uploads_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: uploads_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.uploads_id_seq OWNED BY public.uploads.id;


--
-- Name: webhook_attempts; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.webhook_attempts (
    id bigint NOT NULL,
    delivery_id bigint NOT NULL,
    at timestamp with time zone NOT NULL,
    status bigint,
    error text
);


--
-- Name: webhook_attempts_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.webhook_attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: webhook_attempts_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.webhook_attempts_id_seq OWNED BY public.webhook_attempts.id;


--
-- Name: webhook_deliveries; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.webhook_deliveries (
    id bigint NOT NULL,
    public_id text NOT NULL,
    endpoint_id bigint NOT NULL,
    type text NOT NULL,
    body text NOT NULL,
    state text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: webhook_deliveries_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.webhook_deliveries_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: webhook_deliveries_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.webhook_deliveries_id_seq OWNED BY public.webhook_deliveries.id;


--
-- Name: webhook_endpoints; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.webhook_endpoints (
    id bigint NOT NULL,
    public_id text NOT NULL,
    server_id bigint NOT NULL,
    url text NOT NULL,
    events json NOT NULL,
    sealed_secret text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    failing_since timestamp with time zone,
    disabled_at timestamp with time zone,
    removed_at timestamp with time zone
);


--
-- Name: webhook_endpoints_id_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.webhook_endpoints_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: webhook_endpoints_id_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.webhook_endpoints_id_seq OWNED BY public.webhook_endpoints.id;


--
-- Name: appointment_changes id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_changes ALTER COLUMN id SET DEFAULT nextval('public.appointment_changes_id_seq'::regclass);


--
-- Name: appointments id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointments ALTER COLUMN id SET DEFAULT nextval('public.appointments_id_seq'::regclass);


--
-- Name: audit_log id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_log ALTER COLUMN id SET DEFAULT nextval('public.audit_log_id_seq'::regclass);


--
-- Name: batches id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches ALTER COLUMN id SET DEFAULT nextval('public.batches_id_seq'::regclass);


--
-- Name: block_history id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.block_history ALTER COLUMN id SET DEFAULT nextval('public.block_history_id_seq'::regclass);


--
-- Name: blocks id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blocks ALTER COLUMN id SET DEFAULT nextval('public.blocks_id_seq'::regclass);


--
-- Name: deliveries id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries ALTER COLUMN id SET DEFAULT nextval('public.deliveries_id_seq'::regclass);


--
-- Name: delivery_attempts id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.delivery_attempts ALTER COLUMN id SET DEFAULT nextval('public.delivery_attempts_id_seq'::regclass);


--
-- Name: email_recipients id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.email_recipients ALTER COLUMN id SET DEFAULT nextval('public.email_recipients_id_seq'::regclass);


--
-- Name: emails id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.emails ALTER COLUMN id SET DEFAULT nextval('public.emails_id_seq'::regclass);


--
-- Name: inbox_items id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox_items ALTER COLUMN id SET DEFAULT nextval('public.inbox_items_id_seq'::regclass);


--
-- Name: inboxes id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inboxes ALTER COLUMN id SET DEFAULT nextval('public.inboxes_id_seq'::regclass);


--
-- Name: keys id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys ALTER COLUMN id SET DEFAULT nextval('public.keys_id_seq'::regclass);


--
-- Name: ledger id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger ALTER COLUMN id SET DEFAULT nextval('public.ledger_id_seq'::regclass);


--
-- Name: mailers id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mailers ALTER COLUMN id SET DEFAULT nextval('public.mailers_id_seq'::regclass);


--
-- Name: members id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.members ALTER COLUMN id SET DEFAULT nextval('public.members_id_seq'::regclass);


--
-- Name: messages id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages ALTER COLUMN id SET DEFAULT nextval('public.messages_id_seq'::regclass);


--
-- Name: notification_channels id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_channels ALTER COLUMN id SET DEFAULT nextval('public.notification_channels_id_seq'::regclass);


--
-- Name: notification_wordings id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_wordings ALTER COLUMN id SET DEFAULT nextval('public.notification_wordings_id_seq'::regclass);


--
-- Name: notifications id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notifications ALTER COLUMN id SET DEFAULT nextval('public.notifications_id_seq'::regclass);


--
-- Name: organisations id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.organisations ALTER COLUMN id SET DEFAULT nextval('public.organisations_id_seq'::regclass);


--
-- Name: outbox id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outbox ALTER COLUMN id SET DEFAULT nextval('public.outbox_id_seq'::regclass);


--
-- Name: packs id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.packs ALTER COLUMN id SET DEFAULT nextval('public.packs_id_seq'::regclass);


--
-- Name: payments id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments ALTER COLUMN id SET DEFAULT nextval('public.payments_id_seq'::regclass);


--
-- Name: people id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.people ALTER COLUMN id SET DEFAULT nextval('public.people_id_seq'::regclass);


--
-- Name: products id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.products ALTER COLUMN id SET DEFAULT nextval('public.products_id_seq'::regclass);


--
-- Name: purged_texts id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.purged_texts ALTER COLUMN id SET DEFAULT nextval('public.purged_texts_id_seq'::regclass);


--
-- Name: receipt_count id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.receipt_count ALTER COLUMN id SET DEFAULT nextval('public.receipt_count_id_seq'::regclass);


--
-- Name: sender_names id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sender_names ALTER COLUMN id SET DEFAULT nextval('public.sender_names_id_seq'::regclass);


--
-- Name: servers id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers ALTER COLUMN id SET DEFAULT nextval('public.servers_id_seq'::regclass);


--
-- Name: settings id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.settings ALTER COLUMN id SET DEFAULT nextval('public.settings_id_seq'::regclass);


--
-- Name: sms_reports id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sms_reports ALTER COLUMN id SET DEFAULT nextval('public.sms_reports_id_seq'::regclass);


--
-- Name: templates id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.templates ALTER COLUMN id SET DEFAULT nextval('public.templates_id_seq'::regclass);


--
-- Name: text_totals_mark id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.text_totals_mark ALTER COLUMN id SET DEFAULT nextval('public.text_totals_mark_id_seq'::regclass);


--
-- Name: unguarded id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.unguarded ALTER COLUMN id SET DEFAULT nextval('public.unguarded_id_seq'::regclass);


--
-- Name: uploads id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads ALTER COLUMN id SET DEFAULT nextval('public.uploads_id_seq'::regclass);


--
-- Name: webhook_attempts id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_attempts ALTER COLUMN id SET DEFAULT nextval('public.webhook_attempts_id_seq'::regclass);


--
-- Name: webhook_deliveries id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_deliveries ALTER COLUMN id SET DEFAULT nextval('public.webhook_deliveries_id_seq'::regclass);


--
-- Name: webhook_endpoints id; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_endpoints ALTER COLUMN id SET DEFAULT nextval('public.webhook_endpoints_id_seq'::regclass);


--
-- Data for Name: alembic_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alembic_version VALUES ('0012');


--
-- Data for Name: alerts; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: allowance_use; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: appointment_attendees; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.appointment_attendees VALUES (1, 0, NULL, NULL, 'patient0@example.com', '+233244100050', NULL, NULL, NULL, '{}', NULL);
INSERT INTO public.appointment_attendees VALUES (2, 0, NULL, NULL, 'patient1@example.com', '+233244100051', NULL, NULL, NULL, '{}', NULL);


--
-- Data for Name: appointment_changes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.appointment_changes VALUES (1, 1, '2026-12-29 23:18:39.338496+00', 'confirmed', '2026-12-30 23:18:39+00', NULL, 'ntf_1a2c41941f676e4833ab916e7b0dcb5d061');
INSERT INTO public.appointment_changes VALUES (2, 2, '2026-12-29 23:18:39.422848+00', 'confirmed', '2027-01-05 23:18:39+00', NULL, 'ntf_1a2c4194247a322e62cb9d9da3d7277c933');


--
-- Data for Name: appointment_reminders; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: appointment_rules_planned; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.appointment_rules_planned VALUES (1, 1, 'email', '2026-12-29 23:18:39.31766+00');
INSERT INTO public.appointment_rules_planned VALUES (1, 1, 'sms', '2026-12-29 23:18:39.30136+00');


--
-- Data for Name: appointments; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.appointments VALUES (1, 1, 1, 'visit-0', 1, NULL, 'confirmed', '2026-12-30 23:18:39+00', NULL, NULL, '{}', '2026-12-29 23:18:39.338496+00', NULL, 0, '20261230T231839Z', NULL, '2026-12-30 22:18:39+00');
INSERT INTO public.appointments VALUES (2, 1, 1, 'visit-1', 1, NULL, 'confirmed', '2027-01-05 23:18:39+00', NULL, NULL, '{}', '2026-12-29 23:18:39.422848+00', NULL, 0, '20270105T231839Z', NULL, '2027-01-05 22:18:39+00');


--
-- Data for Name: audit_log; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.audit_log VALUES (1, '2026-12-29 23:18:36.810551+00', 'command:operator', 'provider.connected', 'twilio', NULL, '{"per_second": 50, "in_flight": 2, "group_size": 1, "role": "sending", "credentials_set": ["account_sid", "auth_token"]}');
INSERT INTO public.audit_log VALUES (2, '2026-12-29 23:18:36.827126+00', 'command:operator', 'sender.entered', 'service', '{"state": null}', '{"provider": "twilio", "name": "Acme", "state": "registered", "reason": null}');
INSERT INTO public.audit_log VALUES (3, '2026-12-29 23:18:36.837066+00', 'command:operator', 'provider.connected', 'sailup', NULL, '{"per_second": 30, "in_flight": 4, "group_size": 1, "role": null, "credentials_set": ["api_key", "webhook_secret"]}');
INSERT INTO public.audit_log VALUES (4, '2026-12-29 23:18:36.846103+00', 'command:operator', 'sender.entered', 'service', '{"state": null}', '{"provider": "sailup", "name": "Acme", "state": "registered", "reason": null}');
INSERT INTO public.audit_log VALUES (5, '2026-12-29 23:18:36.852546+00', 'command:operator', 'provider.role', 'sailup', '{"role": null}', '{"role": "standby"}');
INSERT INTO public.audit_log VALUES (6, '2026-12-29 23:18:36.862299+00', 'command:operator', 'mailer.connected', 'first', NULL, '{"driver": "smtp", "per_second": null, "in_flight": 1, "monthly_quota": 500, "month_starts_on": 5, "settings_set": ["host", "password", "port", "security", "username"]}');
INSERT INTO public.audit_log VALUES (7, '2026-12-29 23:18:36.875753+00', 'command:operator', 'mailer.connected', 'second', NULL, '{"driver": "resend", "per_second": 40, "in_flight": 1, "monthly_quota": null, "month_starts_on": 1, "settings_set": ["api_key", "base_url", "webhook_secret"]}');
INSERT INTO public.audit_log VALUES (8, '2026-12-29 23:18:36.887265+00', 'command:operator', 'gateway.connected', 'paystack', NULL, '{"credentials_set": ["secret_key"]}');
INSERT INTO public.audit_log VALUES (9, '2026-12-29 23:18:36.898753+00', 'command:operator', 'product.added', 'school', NULL, '{"name": "School", "domain": "school.example", "code": "school"}');
INSERT INTO public.audit_log VALUES (10, '2026-12-29 23:18:36.915196+00', 'command:operator', 'organisation.added', 'org_1a2c4193870234f6decabebd32f0642ef4c', NULL, '{"name": "Odumase Hill School", "country": "GH", "timezone": "UTC"}');
INSERT INTO public.audit_log VALUES (11, '2026-12-29 23:18:36.929624+00', 'command:operator', 'subscription.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', NULL, '{"product": "school", "texts_a_month": 0, "hosts": ["odumase.school.example"]}');
INSERT INTO public.audit_log VALUES (12, '2026-12-29 23:18:36.947134+00', 'command:operator', 'server.added', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', NULL, '{"name": "A server", "of": "school"}');
INSERT INTO public.audit_log VALUES (13, '2026-12-29 23:18:36.947567+00', 'command:operator', 'key.issued', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', NULL, '{"key": "key_1a2c41938935b542cb45a2da8171cff0f09", "scopes": ["notify", "organisations"]}');
INSERT INTO public.audit_log VALUES (14, '2026-12-29 23:18:36.970198+00', 'command:operator', 'server.finished_text', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', '{"finished_text": false}', '{"finished_text": true}');
INSERT INTO public.audit_log VALUES (15, '2026-12-29 23:18:36.981444+00', 'command:operator', 'organisation.added', 'org_1a2c41938b46653b8ea224a5c0552147458', NULL, '{"name": "Adenta Clinic", "country": "GH", "timezone": "UTC"}');
INSERT INTO public.audit_log VALUES (16, '2026-12-29 23:18:36.995097+00', 'command:operator', 'subscription.set', 'org_1a2c41938b46653b8ea224a5c0552147458', NULL, '{"product": "school", "texts_a_month": 0, "hosts": ["odumase.school.example"]}');
INSERT INTO public.audit_log VALUES (17, '2026-12-29 23:18:37.008356+00', 'command:operator', 'server.added', 'srv_1a2c41938cffebb146ca07b163c53faf229', NULL, '{"name": "A server", "of": "school"}');
INSERT INTO public.audit_log VALUES (18, '2026-12-29 23:18:37.008681+00', 'command:operator', 'key.issued', 'srv_1a2c41938cffebb146ca07b163c53faf229', NULL, '{"key": "key_1a2c41938d0d2300434551cfb5dafb79eae", "scopes": ["notify", "organisations"]}');
INSERT INTO public.audit_log VALUES (19, '2026-12-29 23:18:37.01969+00', 'command:operator', 'server.finished_text', 'srv_1a2c41938cffebb146ca07b163c53faf229', '{"finished_text": false}', '{"finished_text": true}');
INSERT INTO public.audit_log VALUES (20, '2026-12-29 23:18:37.031049+00', 'command:operator', 'organisation.added', 'org_1a2c41938e53f5117f5b1cc0983a3bb3c18', NULL, '{"name": "Osu Books", "country": "GH", "timezone": "UTC"}');
INSERT INTO public.audit_log VALUES (21, '2026-12-29 23:18:37.041208+00', 'command:operator', 'subscription.set', 'org_1a2c41938e53f5117f5b1cc0983a3bb3c18', NULL, '{"product": "school", "texts_a_month": 0, "hosts": ["odumase.school.example"]}');
INSERT INTO public.audit_log VALUES (22, '2026-12-29 23:18:37.049103+00', 'command:operator', 'server.added', 'srv_1a2c41938f84fe9532acfc59269135cdf81', NULL, '{"name": "A server", "of": "school"}');
INSERT INTO public.audit_log VALUES (23, '2026-12-29 23:18:37.049427+00', 'command:operator', 'key.issued', 'srv_1a2c41938f84fe9532acfc59269135cdf81', NULL, '{"key": "key_1a2c41938f9929cbae721e23320184a49b0", "scopes": ["notify", "organisations"]}');
INSERT INTO public.audit_log VALUES (24, '2026-12-29 23:18:37.05985+00', 'command:operator', 'server.finished_text', 'srv_1a2c41938f84fe9532acfc59269135cdf81', '{"finished_text": false}', '{"finished_text": true}');
INSERT INTO public.audit_log VALUES (25, '2026-12-29 23:18:37.067594+00', 'command:operator', 'server.added', 'srv_1a2c419390a92844d772284953c8233c066', NULL, '{"name": "A server", "of": "school"}');
INSERT INTO public.audit_log VALUES (26, '2026-12-29 23:18:37.067925+00', 'command:operator', 'key.issued', 'srv_1a2c419390a92844d772284953c8233c066', NULL, '{"key": "key_1a2c419390bd65179bbb98785f8a920fa21", "scopes": ["notify", "organisations"]}');
INSERT INTO public.audit_log VALUES (27, '2026-12-29 23:18:37.078026+00', 'command:operator', 'server.finished_text', 'srv_1a2c419390a92844d772284953c8233c066', '{"finished_text": false}', '{"finished_text": true}');
INSERT INTO public.audit_log VALUES (28, '2026-12-29 23:18:37.093409+00', 'srv_1a2c419390a92844d772284953c8233c066', 'webhook.added', 'srv_1a2c419390a92844d772284953c8233c066', NULL, '{"webhook": "whk_1a2c4193922aca69d2a76094967859865e4", "events": ["message.changed"]}');
INSERT INTO public.audit_log VALUES (29, '2026-12-29 23:18:37.123238+00', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', 'channel_account.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', NULL, '{"product": "school", "channel": "slack", "settings_set": ["url"]}');
INSERT INTO public.audit_log VALUES (30, '2026-12-29 23:18:37.137788+00', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', 'channel_account.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', NULL, '{"product": "school", "channel": "whatsapp", "settings_set": ["access_token", "app_secret", "base_url", "phone_number_id", "verify_token"]}');
INSERT INTO public.audit_log VALUES (31, '2026-12-29 23:18:37.154357+00', 'command:operator', 'mail_account.set', 'org_1a2c41938b46653b8ea224a5c0552147458', NULL, '{"active": true, "from_address": "office@clinic.example", "settings_set": ["host", "password", "port", "security", "username"]}');
INSERT INTO public.audit_log VALUES (32, '2026-12-29 23:18:37.168833+00', 'srv_1a2c41938f84fe9532acfc59269135cdf81', 'mail_account.set', 'org_1a2c41938e53f5117f5b1cc0983a3bb3c18', NULL, '{"active": true, "from_address": "orders@shop.example", "settings_set": ["host", "password", "port", "security", "username"]}');
INSERT INTO public.audit_log VALUES (33, '2026-12-29 23:18:37.192921+00', 'command:operator', 'setting.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', '{"notify.short_links": false}', '{"notify.short_links": true}');
INSERT INTO public.audit_log VALUES (34, '2026-12-29 23:18:37.347502+00', 'command:operator', 'staff.added', 'admin@example.com', NULL, '{"role": "admin"}');
INSERT INTO public.audit_log VALUES (35, '2026-12-29 23:18:37.358327+00', 'command:operator', 'setting.set', 'service', '{"notify.charge_texts": false}', '{"notify.charge_texts": true}');
INSERT INTO public.audit_log VALUES (36, '2026-12-29 23:18:37.370901+00', 'command:operator', 'credit.adjusted', 'org_1a2c4193870234f6decabebd32f0642ef4c', '{"credit": 0}', '{"credit": 50, "reason": "correction", "note": "For a test"}');
INSERT INTO public.audit_log VALUES (37, '2026-12-29 23:18:37.380718+00', 'command:operator', 'pack.added', 'pak_1a2c4193a4460e23e8b46415beec5a025d6', NULL, '{"credits": 1000, "price": 5000, "currency": "GHS"}');
INSERT INTO public.audit_log VALUES (38, '2026-12-29 23:18:37.392525+00', 'command:operator', 'setting.set', 'service', '{"billing.seller": null}', '{"billing.seller": "Acme Ltd\n1 High Street, Accra"}');
INSERT INTO public.audit_log VALUES (39, '2026-12-29 23:18:37.417649+00', 'command:operator', 'member.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', NULL, '{"email": "billing@school.example", "role": "billing"}');
INSERT INTO public.audit_log VALUES (40, '2026-12-29 23:18:37.688779+00', 'member:billing@school.example', 'password.chosen', 'billing@school.example', NULL, NULL);
INSERT INTO public.audit_log VALUES (41, '2026-12-29 23:18:37.803353+00', 'member:billing@school.example', 'payment.started', 'pay_1a2c4193bea3be1a3682a7975b6b13b4a58', NULL, '{"reference": "PAY-DVR92-W2956", "gateway": "paystack", "credits": 1000, "price": 5000, "currency": "GHS"}');
INSERT INTO public.audit_log VALUES (42, '2026-12-29 23:18:37.866868+00', 'paystack', 'payment.paid', 'pay_1a2c4193bea3be1a3682a7975b6b13b4a58', '{"state": "open"}', '{"state": "paid"}');
INSERT INTO public.audit_log VALUES (43, '2026-12-29 23:18:39.310631+00', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', 'rule.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', '{"product": "school", "event": "appointment_reminder", "channel": "sms", "enabled": true, "offsets": []}', '{"product": "school", "event": "appointment_reminder", "channel": "sms", "enabled": true, "offsets": [60]}');
INSERT INTO public.audit_log VALUES (44, '2026-12-29 23:18:39.328082+00', 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', 'rule.set', 'org_1a2c4193870234f6decabebd32f0642ef4c', '{"product": "school", "event": "appointment_reminder", "channel": "email", "enabled": true, "offsets": []}', '{"product": "school", "event": "appointment_reminder", "channel": "email", "enabled": true, "offsets": [60]}');


--
-- Data for Name: balance_readings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: balances; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.balances VALUES (1, 1036, false, false);


--
-- Data for Name: batches; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.batches VALUES (1, 'bat_1a2c41943ae1f1d4186318574d5a6d9700d', 1, 1, 1, NULL, 'A test', NULL, NULL, NULL, 0, 2, 0, 0, 0, 0, 0, 2, 0, '2026-12-29 23:18:39.790363+00', '2026-12-29 23:18:39.790363+00', '2026-12-29 23:18:39.790363+00', NULL, '2026-12-29 23:18:39.904836+00', NULL);
INSERT INTO public.batches VALUES (2, 'bat_1a2c4196d81a772053f0038e159e0a00730', 1, 1, 1, NULL, 'A test', NULL, NULL, NULL, 0, 2, 2, 0, 0, 0, 0, 0, 0, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.batches VALUES (3, 'bat_1a2c4196d810da236ecd92aaa003d6e16f2', 1, 1, 1, NULL, 'A test', NULL, NULL, NULL, 0, 2, 2, 0, 0, 0, 0, 0, 0, '2026-12-29 23:18:50.497065+00', '2026-12-30 01:18:50.497065+00', '2026-12-30 01:18:50.497065+00', NULL, NULL, NULL);


--
-- Data for Name: block_history; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: blocks; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: credit_notices; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.deliveries VALUES (1, 1, 0, 'slack', 'sent', true, NULL, NULL, NULL, NULL, '2026-12-29 23:18:38.998394+00');
INSERT INTO public.deliveries VALUES (2, 2, 0, 'whatsapp', 'sent', true, NULL, NULL, NULL, 'wamid.0', '2026-12-29 23:18:39.196076+00');
INSERT INTO public.deliveries VALUES (3, 3, 0, 'inbox', 'sent', true, NULL, NULL, NULL, NULL, '2026-12-29 23:18:39.272943+00');
INSERT INTO public.deliveries VALUES (4, 4, 0, 'email', 'sent', true, NULL, NULL, 'pem_1a2c419422e8a0a68e722ab9ade798b147b', NULL, '2026-12-29 23:18:39.615092+00');
INSERT INTO public.deliveries VALUES (5, 5, 0, 'email', 'sent', true, NULL, NULL, 'pem_1a2c419427eb49bfdb051a41721a2d3f1a7', NULL, '2026-12-29 23:18:39.615092+00');
INSERT INTO public.deliveries VALUES (6, 6, 0, 'slack', 'unknown', true, 'no_answer', 'The request left, and no answer came (RemoteProtocolError).', NULL, NULL, '2026-12-29 23:18:40.284072+00');
INSERT INTO public.deliveries VALUES (7, 7, 0, 'whatsapp', 'unknown', true, 'no_answer', 'The request left, and no answer came (RemoteProtocolError).', NULL, NULL, '2026-12-29 23:18:40.415255+00');
INSERT INTO public.deliveries VALUES (8, 8, 0, 'slack', 'queued', true, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00');
INSERT INTO public.deliveries VALUES (9, 9, 0, 'slack', 'queued', true, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00');
INSERT INTO public.deliveries VALUES (10, 10, 0, 'whatsapp', 'queued', true, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00');
INSERT INTO public.deliveries VALUES (11, 11, 0, 'slack', 'queued', true, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00');
INSERT INTO public.deliveries VALUES (12, 12, 0, 'email', 'queued', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (13, 12, 0, 'sms', 'queued', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (14, 12, 0, 'whatsapp', 'queued', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (15, 12, 0, 'slack', 'queued', false, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.deliveries VALUES (16, 12, 0, 'inbox', 'queued', false, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: delivery_attempts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.delivery_attempts VALUES (1, 1, '2026-12-29 23:18:38.936774+00', 'sent', NULL);
INSERT INTO public.delivery_attempts VALUES (2, 2, '2026-12-29 23:18:39.142917+00', 'sent', NULL);
INSERT INTO public.delivery_attempts VALUES (3, 3, '2026-12-29 23:18:39.270534+00', 'sent', NULL);
INSERT INTO public.delivery_attempts VALUES (4, 4, '2026-12-29 23:18:39.469006+00', 'sent', NULL);
INSERT INTO public.delivery_attempts VALUES (5, 5, '2026-12-29 23:18:39.528639+00', 'sent', NULL);
INSERT INTO public.delivery_attempts VALUES (6, 6, '2026-12-29 23:18:40.241343+00', 'unknown', 'The request left, and no answer came (RemoteProtocolError).');
INSERT INTO public.delivery_attempts VALUES (7, 7, '2026-12-29 23:18:40.362167+00', 'unknown', 'The request left, and no answer came (RemoteProtocolError).');
INSERT INTO public.delivery_attempts VALUES (8, 8, '2026-12-29 23:18:50.497065+00', 'throttled', 'Slack answered 429: rate_limited.');
INSERT INTO public.delivery_attempts VALUES (9, 9, '2026-12-29 23:18:50.497065+00', 'throttled', 'Slack answered 429: rate_limited.');
INSERT INTO public.delivery_attempts VALUES (10, 10, '2026-12-29 23:18:50.497065+00', 'unreachable', 'WhatsApp error 131057: It went wrong.');


--
-- Data for Name: email_recipients; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.email_recipients VALUES (1, 'rcp_1a2c4193f949ec0ff7a0b57c34cc234c8f3', 1, 'sent-announcement@example.com', NULL, 'sent', NULL, NULL, 'first', '0102aa11-35351-000000', '2026-12-29 23:18:38.810395+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (2, 'rcp_1a2c4194232bffbb3689c466ae42ca04963', 2, 'patient0@example.com', NULL, 'sent', NULL, NULL, 'first', '0102aa11-35351-000001', '2026-12-29 23:18:39.536733+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (3, 'rcp_1a2c419428864d78589f0f56e9033e20b1f', 3, 'patient1@example.com', NULL, 'sent', NULL, NULL, 'first', '0102aa11-35351-000002', '2026-12-29 23:18:39.572673+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (4, 'rcp_1a2c4194434406c61ef980c17fc09b81869', 4, 'unknown-chain@example.com', NULL, 'unknown', 'no_answer', 'The server was given the whole message and did not answer.', 'first', NULL, '2026-12-29 23:18:40.014878+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (5, 'rcp_1a2c41944b2519168b42b4c4fd1594bf7ba', 5, 'unknown-own@example.com', NULL, 'unknown', 'no_answer', 'The server was given the whole message and did not answer.', 'own account', NULL, '2026-12-29 23:18:40.171177+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (6, 'rcp_1a2c4196d811ca23168bbbbcad0094a2de8', 6, 'doubted-resend@example.com', NULL, 'queued', 'no_answer', 'Resend''s answer did not arrive (RemoteProtocolError).', 'second', NULL, '2026-12-29 23:18:50.497065+00', 0, ' mail:1', '2026-12-29 23:18:50.497065+00');
INSERT INTO public.email_recipients VALUES (7, 'rcp_1a2c4196d81ce1612b6f9785e9a20006896', 7, 'claimed-resend@example.com', NULL, 'queued', 'refused', 'The server answered 554 Not from here', 'first', NULL, '2026-12-29 23:18:50.497065+00', 0, ' mail:1', NULL);
INSERT INTO public.email_recipients VALUES (8, 'rcp_1a2c4196d81043dc75b55f5f4886699a226', 8, 'refused-by-first@example.com', NULL, 'queued', 'refused', 'The server answered 554 Not from here', 'first', NULL, '2026-12-29 23:18:50.497065+00', 0, ' mail:1', NULL);
INSERT INTO public.email_recipients VALUES (9, 'rcp_1a2c4196d815cf91f63ab0bfca9d871de37', 9, 'claimed-chain@example.com', NULL, 'queued', NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (10, 'rcp_1a2c4196d814ac80bef0e5b8d41f9452217', 10, 'waiting-chain@example.com', NULL, 'queued', NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (11, 'rcp_1a2c4196d81f893e68d4d290254d982b4f8', 11, 'waiting-own@example.com', NULL, 'queued', NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 0, '', NULL);
INSERT INTO public.email_recipients VALUES (12, 'rcp_1a2c4196d815c7170fab9ee8b9dd4696e7d', 12, 'waiting-product@example.com', NULL, 'queued', NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 0, '', NULL);


--
-- Data for Name: email_usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.email_usage VALUES (1, '2026-12-29', 1, 3);


--
-- Data for Name: emails; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.emails VALUES (1, 'pem_1a2c4193f8f2fc09a77adc43e4116e19bb3', 1, 1, 1, 'announcement', NULL, 'req_1a2c4193f8170d27fe047801b990e2281ce', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School<br><a href="unsubscribe" style="color:#596173">Unsubscribe from these announcements</a></td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
Unsubscribe from these announcements: unsubscribe
', NULL, NULL, '2026-12-29 23:18:38.735076+00', '2026-12-29 23:18:38.811879+00', NULL, NULL, NULL);
INSERT INTO public.emails VALUES (3, 'pem_1a2c419427eb49bfdb051a41721a2d3f1a7', 1, 1, 1, 'transactional', 'visit-1', 'req_1a2c4194235367913fc6359d6e135c45270', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Your appointment is confirmed – Tuesday, 5 January 2027', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Your appointment is confirmed – Tuesday, 5 January 2027</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Hello,

Your appointment with Odumase Hill School is confirmed for Tuesday, 5 January 2027 at 23:18.

Odumase Hill School</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Your appointment is confirmed – Tuesday, 5 January 2027</h1>
<div class="words" dir="auto" style="margin:0 0 16px">Hello,<br>
<br>
Your appointment with Odumase Hill School is confirmed for Tuesday, 5 January 2027 at 23:18.<br>
<br>
Odumase Hill School</div>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Hello,

Your appointment with Odumase Hill School is confirmed for Tuesday, 5 January 2027 at 23:18.

Odumase Hill School

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:39.48694+00', '2026-12-29 23:18:39.578561+00', NULL, 5, 'ntf_1a2c4194247a322e62cb9d9da3d7277c933-0');
INSERT INTO public.emails VALUES (7, 'pem_1a2c4196d81ce48011ca9290f08de60a509', 1, 1, 1, 'transactional', NULL, 'req_1a2c4196d81696c9ef08044764abe9ea3ed', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.emails VALUES (9, 'pem_1a2c4196d81c0cff4911be7739474fbde34', 1, 1, 1, 'transactional', NULL, 'req_1a2c4196d81b14bfa48ba5cda4104416e2a', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.emails VALUES (10, 'pem_1a2c4196d81fe72f63cdbb833bb7dbb1626', 1, 1, 1, 'transactional', NULL, 'req_1a2c4196d8107f515c602d34d6d1e58407f', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.emails VALUES (2, 'pem_1a2c419422e8a0a68e722ab9ade798b147b', 1, 1, 1, 'transactional', 'visit-0', 'req_1a2c41941e45cd399d98227a3eed0b8ffe9', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Your appointment is confirmed – Wednesday, 30 December 2026', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Your appointment is confirmed – Wednesday, 30 December 2026</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Hello,

Your appointment with Odumase Hill School is confirmed for Wednesday, 30 December 2026 at 23:18.

Odumase Hill School</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Your appointment is confirmed – Wednesday, 30 December 2026</h1>
<div class="words" dir="auto" style="margin:0 0 16px">Hello,<br>
<br>
Your appointment with Odumase Hill School is confirmed for Wednesday, 30 December 2026 at 23:18.<br>
<br>
Odumase Hill School</div>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Hello,

Your appointment with Odumase Hill School is confirmed for Wednesday, 30 December 2026 at 23:18.

Odumase Hill School

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:39.406226+00', '2026-12-29 23:18:39.540137+00', NULL, 4, 'ntf_1a2c41941f676e4833ab916e7b0dcb5d061-0');
INSERT INTO public.emails VALUES (4, 'pem_1a2c41944305da6a011ef9aec84e69d52a5', 1, 1, 1, 'transactional', NULL, 'req_1a2c419442b2049e274d6cfbd761edc02c8', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:39.920323+00', '2026-12-29 23:18:40.017306+00', NULL, NULL, NULL);
INSERT INTO public.emails VALUES (5, 'pem_1a2c41944af2b427f9930b9282e03d13df1', 2, 2, 1, 'transactional', NULL, 'req_1a2c41944a2b5350425c0cb35936f300b1c', 'Adenta Clinic', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Adenta Clinic</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Adenta Clinic</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Adenta Clinic
', NULL, NULL, '2026-12-29 23:18:40.047987+00', '2026-12-29 23:18:40.171851+00', NULL, NULL, NULL);
INSERT INTO public.emails VALUES (6, 'pem_1a2c4196d8134f97febf68cf9399190cd00', 1, 1, 1, 'transactional', NULL, 'req_1a2c4196d81542ea927edeebce4c201004c', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.emails VALUES (8, 'pem_1a2c4196d81a442926b96dc239cfe97e9a7', 1, 1, 1, 'transactional', NULL, 'req_1a2c4196d81ac9bc51b6a2653c0de8b0e79', 'Odumase Hill School', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Odumase Hill School</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Odumase Hill School</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.emails VALUES (11, 'pem_1a2c4196d81c79fc8abac14ae9fddb21308', 2, 2, 1, 'transactional', NULL, 'req_1a2c4196d813213dcdc8badecb25f61869e', 'Adenta Clinic', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Adenta Clinic</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Adenta Clinic</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Adenta Clinic
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.emails VALUES (12, 'pem_1a2c4196d81f02bb6006677543858de297e', 3, 3, 1, 'transactional', NULL, 'req_1a2c4196d813bb128f1bad667ee2ddddde3', 'Osu Books', 'no-reply@notify.school.example', NULL, 'Term starts on Monday', '<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Term starts on Monday</title>
<style>
@media (max-width:480px){.page{padding:20px 12px!important}.card{padding:24px 20px 8px!important}.edge{padding-left:21px!important;padding-right:21px!important}.action{width:100%!important}}
@media (prefers-color-scheme:dark){body,.page{background:#12151b!important}.card{background:#1c2029!important;border-color:#303644!important}.card,h1,.sender{color:#e9ecf2!important}.words a{color:#aeb0ff!important}.quiet,.quiet a{color:#a3abba!important}}
</style>
</head>
<body style="margin:0;background:#f3f4f7">
<div style="display:none;max-height:0;overflow:hidden">Dear parent, Term starts on Monday.</div>
<table role="presentation" width="100%" cellpadding="0" cellspacing="0"><tr>
<td class="page" align="center" style="padding:40px 16px;background:#f3f4f7">
<!--[if mso]><table role="presentation" width="600"><tr><td><![endif]-->
<table role="presentation" width="100%" cellpadding="0" cellspacing="0" style="max-width:600px;table-layout:fixed;overflow-wrap:break-word;font-family:-apple-system,''Segoe UI'',Roboto,Helvetica,Arial,sans-serif">
<tr><td class="sender edge" dir="auto" style="padding:0 37px 16px;font-size:16px;font-weight:600;color:#1a1f2b">Osu Books</td></tr>
<tr><td class="card" style="padding:36px 36px 20px;background:#ffffff;border:1px solid #e0e3ea;border-radius:10px;font-size:16px;line-height:1.55;color:#1a1f2b">
<h1 dir="auto" style="margin:0 0 20px;font-size:22px;line-height:1.3;color:#1a1f2b">Term starts on Monday</h1>
<p class="words" dir="auto" style="margin:0 0 16px">Dear parent,</p>
<p class="words" dir="auto" style="margin:0 0 16px">Term starts on <strong>Monday</strong>.</p>
</td></tr>
<tr><td class="quiet edge" style="padding:16px 37px 0;font-size:13px;line-height:1.6;color:#596173">Sent by Osu Books</td></tr>
</table>
<!--[if mso]></td></tr></table><![endif]-->
</td></tr></table>
</body>
</html>', 'Dear parent,

Term starts on Monday.

-- 
Sent by Osu Books
', NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);


--
-- Data for Name: gateways; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.gateways VALUES ('paystack', 'gAAAAABrND_MXVgBCu2YsOM8839A6rIp2Ad6Z97w3ZLWzJpKzb1FOTuTZ9mHOtIx8O_bSGJRdVY1XRuZPCpU0wjGESI8VZJfGeIvXyhZ52qV-Y8FyLVa53lqTCTWF2_dJicUAIediZtF', 'http://127.0.0.1:1008', false, NULL, NULL);


--
-- Data for Name: idempotency_keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.idempotency_keys VALUES (1, 1, 'once', '5d8e6b8ee378bc2e98eb5a4418a03361ba4ff34fd9e5dc7eba14755624c54811', 'msg_1a2c4196d814dd35c1f13a5e9fe67b60338', false);


--
-- Data for Name: inbox_items; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.inbox_items VALUES (1, 'ntf_1a2c41941805ebc712356d905b1e78eecb5-0', 1, 'order_shipped', '{}', '2026-12-29 23:18:39.269653+00', NULL);


--
-- Data for Name: inboxes; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.inboxes VALUES (1, 1, 1, '7', 1);


--
-- Data for Name: keys; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.keys VALUES (1, 'key_1a2c41938935b542cb45a2da8171cff0f09', 1, '012fcec2184173d482e3b01a80ccf895393865c220e1b075841939b3bea68a59', '["notify", "organisations"]', '2026-12-29 23:18:36.947316+00', NULL);
INSERT INTO public.keys VALUES (2, 'key_1a2c41938d0d2300434551cfb5dafb79eae', 2, '046b9f3b9015a21676c63b4806afc26acba0de566d69b3429f4b8b40d2662a84', '["notify", "organisations"]', '2026-12-29 23:18:37.008516+00', NULL);
INSERT INTO public.keys VALUES (3, 'key_1a2c41938f9929cbae721e23320184a49b0', 3, '36bdc67b8a707990d0ced4f99215ff459ad05ce4bc0fcf3554a885c380a569ac', '["notify", "organisations"]', '2026-12-29 23:18:37.049275+00', NULL);
INSERT INTO public.keys VALUES (4, 'key_1a2c419390bd65179bbb98785f8a920fa21', 4, 'ef65499347305c513ed1ab9ce301a60a059b87db230ac04a6c6eef8c51960a6d', '["notify", "organisations"]', '2026-12-29 23:18:37.067741+00', NULL);


--
-- Data for Name: leases; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.leases VALUES ('sms-look-ups', '2c0f4e39e26f38e8', '2026-12-29 23:18:38.634123+00');
INSERT INTO public.leases VALUES ('channel:slack:2:1', '5398f61d86057fa3', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('notifications', '4a35be23e239246e', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('channel:slack:1:1', '2f06a33f16f700b4', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('mail:1', 'd5d64ba6a98454ac', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('mail:2', 'dd6f88798626e356', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('channel:whatsapp:1:1', '93be498aa08ee759', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('sms', 'c6ac7ad6fe80d411', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('webhook:1', 'd4cb271804770a1c', '2026-12-29 23:18:54.497065+00');
INSERT INTO public.leases VALUES ('legs', 'b5c5c9b95c29b6ef', '2026-12-29 23:18:40.651498+00');
INSERT INTO public.leases VALUES ('mail:own-2:-1', '7b9052e2ab82db63', '2026-12-29 23:18:41.207744+00');


--
-- Data for Name: ledger; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.ledger VALUES (1, 1, 'adjusted', 50, 50, NULL, 'correction', 'For a test', 'command:operator', '2026-12-29 23:18:37.367864+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (2, 1, 'bought', 1000, 1050, NULL, NULL, NULL, NULL, '2026-12-29 23:18:37.867527+00', NULL, NULL, 'pay_1a2c4193bea3be1a3682a7975b6b13b4a58');
INSERT INTO public.ledger VALUES (3, 1, 'spent', -1, 1049, 'msg_1a2c4193e54b79453ea6275251628e13eeb', NULL, NULL, NULL, '2026-12-29 23:18:38.428447+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (4, 1, 'spent', -1, 1048, 'msg_1a2c419434e38ffcbdc92935c68cff396d8', NULL, NULL, NULL, '2026-12-29 23:18:39.696365+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (5, 1, 'spent', -1, 1047, 'msg_1a2c41943ae78b4b04a8388c1796fad68b6', NULL, NULL, NULL, '2026-12-29 23:18:39.793058+00', 'bat_1a2c41943ae1f1d4186318574d5a6d9700d', 4, NULL);
INSERT INTO public.ledger VALUES (6, 1, 'spent', -1, 1046, 'msg_1a2c41943ae300987c804c94e195fcbbc75', NULL, NULL, NULL, '2026-12-29 23:18:39.793058+00', 'bat_1a2c41943ae1f1d4186318574d5a6d9700d', 4, NULL);
INSERT INTO public.ledger VALUES (7, 1, 'spent', -1, 1045, 'msg_1a2c4196d81b2fdd10ca786382c6c8ca994', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (8, 1, 'spent', -1, 1044, 'msg_1a2c4196d812ee0ccf220b7308906b79308', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (9, 1, 'spent', -1, 1043, 'msg_1a2c4196d8147af1629626dfc1c05f2d889', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (10, 1, 'spent', -1, 1042, 'msg_1a2c4196d815b82135479962430e85d8e00', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (11, 1, 'spent', -1, 1041, 'msg_1a2c4196d814dd35c1f13a5e9fe67b60338', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (12, 1, 'spent', -1, 1040, 'msg_1a2c4196d817d91f4f10cb79be4e26734bc', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 'bat_1a2c4196d81a772053f0038e159e0a00730', 11, NULL);
INSERT INTO public.ledger VALUES (13, 1, 'spent', -1, 1039, 'msg_1a2c4196d815039214786e4aebe15a42e3f', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 'bat_1a2c4196d81a772053f0038e159e0a00730', 11, NULL);
INSERT INTO public.ledger VALUES (14, 1, 'spent', -1, 1038, 'msg_1a2c4196d8154169d99b7b8a38b2e9eae0f', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL);
INSERT INTO public.ledger VALUES (15, 1, 'spent', -1, 1037, 'msg_1a2c4196d81991e8d47a26559451bff44af', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 'bat_1a2c4196d810da236ecd92aaa003d6e16f2', 14, NULL);
INSERT INTO public.ledger VALUES (16, 1, 'spent', -1, 1036, 'msg_1a2c4196d81849def2ed9b99e9682303107', NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', 'bat_1a2c4196d810da236ecd92aaa003d6e16f2', 14, NULL);


--
-- Data for Name: mail_events; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: mail_reports; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: mailer_use; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mailer_use VALUES (2, '2026-12-29', 2);
INSERT INTO public.mailer_use VALUES (1, '2026-12-29', 5);


--
-- Data for Name: mailers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.mailers VALUES (2, 'second', 'resend', 1, 'gAAAAABrND_Mu5_ohpR42A9SDiu7-yug2-3cBEOdzihBP0_Aj2VY4nXcrp8w6jzXZiME8ok5VblIzzipUdroyaQ3W5JgId1A4NXoBpt5JdrqQige1IQhiy6EJz28vHqwAeUAk3_tMXrbD6QvTG-DKMbQ8aUkt1mYpgNX43O5fbtE6z-cwxXm990EwuX99vxT59dz5HXmaZqC0K1sfjZnIsR49WeQ6WUgFMngbTRI7nEFhk-OSPqzVnkJ2njyw8Bfo63vgi_OIP6I', '2026-12-29 23:18:36.875532+00', 40, 1, NULL, 1, 'Resend''s answer did not arrive (RemoteProtocolError).', '2026-12-29 23:18:50.497065+00');
INSERT INTO public.mailers VALUES (1, 'first', 'smtp', 0, 'gAAAAABrND_Mkedm7esbQF_-zEgwrulPzZPB7vKocMK1XuCWrGtv15ILYR1KnBX29FAqeS7oc4USVCTPJXwJL44DKFyptAPEeTuV5EKN4AVZ0-Omc69QrP0ZM5ftb95Ja2-rikazZf5aVb8IRXhsX_mXvcfZDZd5Jv-WdkAX8TuwROoIkOOPVdBBgu9JIronsWIjnPGhX4pi_U7wdGkdpoqpvKJWgIPHTEVV8afZ48hdCu-t_-htvlM=', '2026-12-29 23:18:36.862076+00', NULL, 1, 500, 5, 'The server answered 554 Not from here', '2026-12-29 23:18:50.497065+00');


--
-- Data for Name: members; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.members VALUES (1, 1, 'billing@school.example', 'billing', '2026-12-29 23:18:37.417441+00');


--
-- Data for Name: messages; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.messages VALUES (1, 'msg_1a2c4193e54b79453ea6275251628e13eeb', 1, 1, 1, NULL, 'single', NULL, 'req_1a2c4193e12c5159dd0eaf5517411d8a91c', NULL, NULL, '+233244123456', NULL, 'A test', 'See http://nuntius.example/l/r6JjG1j1KT', false, 1, '2026-12', 'credit', 'sent', NULL, NULL, 'twilio', 'SMd4cd7bb998fc466b80326ff06a9b20e7', 'Acme', '2026-12-29 23:18:38.420025+00', '2026-12-29 23:18:38.420025+00', '2026-12-29 23:18:38.626699+00', NULL, '2026-12-29 23:23:38.672653+00', '2026-12-29', NULL);
INSERT INTO public.messages VALUES (2, 'msg_1a2c41942cb9935b29b0ff550b1220bb67f', 1, 1, 1, NULL, 'code', NULL, 'req_1a2c41942bad64310d8c41c88f7d1421d93', NULL, NULL, '+233244123456', 'sign_in_code', NULL, '•••••• is your Odumase Hill School sign-in code for odumase.school.example. It expires in 10 minutes.', true, 1, '2026-12', NULL, 'unknown', 'no_answer', 'Twilio''s answer did not arrive (RemoteProtocolError).', 'twilio', NULL, 'Acme', '2026-12-29 23:18:39.563192+00', '2026-12-29 23:18:39.563192+00', '2026-12-29 23:18:39.613963+00', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (3, 'msg_1a2c419434e38ffcbdc92935c68cff396d8', 1, 1, 1, NULL, 'single', NULL, 'req_1a2c4194349357704e613154e306e3ff290', NULL, NULL, '+233244123456', NULL, 'A test', 'unknown single', false, 1, '2026-12', 'credit', 'unknown', 'no_answer', 'Twilio''s answer did not arrive (RemoteProtocolError).', 'twilio', NULL, 'Acme', '2026-12-29 23:18:39.694086+00', '2026-12-29 23:18:39.694086+00', '2026-12-29 23:18:39.722358+00', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (4, 'msg_1a2c41943ae78b4b04a8388c1796fad68b6', 1, 1, 1, 1, 'bulk', NULL, 'req_1a2c41943aa5b1c688f4becd507cc21f24e', NULL, NULL, '+233244100000', NULL, 'A test', 'unknown bulk', false, 1, '2026-12', 'credit', 'unknown', 'no_answer', 'Twilio''s answer did not arrive (RemoteProtocolError).', 'twilio', NULL, 'Acme', '2026-12-29 23:18:39.790363+00', '2026-12-29 23:18:39.790363+00', '2026-12-29 23:18:39.822588+00', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (5, 'msg_1a2c41943ae300987c804c94e195fcbbc75', 1, 1, 1, 1, 'bulk', NULL, 'req_1a2c41943aa5b1c688f4becd507cc21f24e', NULL, NULL, '+233244100001', NULL, 'A test', 'unknown bulk', false, 1, '2026-12', 'credit', 'unknown', 'no_answer', 'Twilio''s answer did not arrive (RemoteProtocolError).', 'twilio', NULL, 'Acme', '2026-12-29 23:18:39.790363+00', '2026-12-29 23:18:39.790363+00', '2026-12-29 23:18:39.822588+00', NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (6, 'msg_1a2c4196d81b2fdd10ca786382c6c8ca994', 1, 4, 1, NULL, 'single', NULL, 'req_1a2c4196d81713f7f6d464fbfc94ddc9b60', NULL, NULL, '+233244123456', NULL, 'A test', 'waiting event', false, 1, '2026-12', 'credit', 'sent', NULL, NULL, 'twilio', 'SM747714378e8d4d0a9d87802be117904e', 'Acme', '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, '2026-12-29 23:23:50.497065+00', '2026-12-29', NULL);
INSERT INTO public.messages VALUES (7, 'msg_1a2c4196d812ee0ccf220b7308906b79308', 1, 4, 1, NULL, 'single', NULL, 'req_1a2c4196d8141f780dcd647e7364a830cae', NULL, NULL, '+233244123456', NULL, 'A test', 'claimed event', false, 1, '2026-12', 'credit', 'sent', NULL, NULL, 'twilio', 'SMe2dfa74891d8445fbd54e37ead3ece1e', 'Acme', '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, '2026-12-29 23:23:50.497065+00', '2026-12-29', NULL);
INSERT INTO public.messages VALUES (8, 'msg_1a2c4196d8147af1629626dfc1c05f2d889', 1, 1, 1, NULL, 'single', NULL, 'req_1a2c4196d81b67dec6d01281198e0c170f5', NULL, NULL, '+233244123456', NULL, 'A test', 'claimed single', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (9, 'msg_1a2c4196d815b82135479962430e85d8e00', 1, 1, 1, NULL, 'single', NULL, 'req_1a2c4196d81d7efbf2d42a86a0d7f218f7b', NULL, NULL, '+233244123456', NULL, 'A test', 'reported early', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (10, 'msg_1a2c4196d8152f6a620a08fbc04a19ae98d', 1, 1, 1, NULL, 'code', NULL, 'req_1a2c4196d81888ab93d8dc1b9351fde9d2e', NULL, NULL, '+233244123456', 'sign_in_code', NULL, '•••••• is your Odumase Hill School sign-in code for odumase.school.example. It expires in 10 minutes.', true, 1, '2026-12', NULL, 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (11, 'msg_1a2c4196d814dd35c1f13a5e9fe67b60338', 1, 1, 1, NULL, 'single', NULL, 'req_1a2c4196d81b6a977bb96bea0b5f61c3749', NULL, NULL, '+233244123456', NULL, 'A test', 'waiting single', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (12, 'msg_1a2c4196d817d91f4f10cb79be4e26734bc', 1, 1, 1, 2, 'bulk', NULL, 'req_1a2c4196d81159f14561785f8e9e0e10dcd', NULL, NULL, '+233244100000', NULL, 'A test', 'waiting bulk', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (13, 'msg_1a2c4196d815039214786e4aebe15a42e3f', 1, 1, 1, 2, 'bulk', NULL, 'req_1a2c4196d81159f14561785f8e9e0e10dcd', NULL, NULL, '+233244100001', NULL, 'A test', 'waiting bulk', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (14, 'msg_1a2c4196d8154169d99b7b8a38b2e9eae0f', 1, 1, 1, NULL, 'single', NULL, 'req_1a2c4196d8136b0d7406d9f25014feff8ad', NULL, NULL, '+233244123456', NULL, 'A test', 'scheduled single', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-30 01:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (15, 'msg_1a2c4196d81991e8d47a26559451bff44af', 1, 1, 1, 3, 'bulk', NULL, 'req_1a2c4196d81eb631be1896a83b486cda74b', NULL, NULL, '+233244100000', NULL, 'A test', 'scheduled bulk', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-30 01:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.messages VALUES (16, 'msg_1a2c4196d81849def2ed9b99e9682303107', 1, 1, 1, 3, 'bulk', NULL, 'req_1a2c4196d81eb631be1896a83b486cda74b', NULL, NULL, '+233244100001', NULL, 'A test', 'scheduled bulk', false, 1, '2026-12', 'credit', 'queued', NULL, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '2026-12-30 01:18:50.497065+00', NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: monthly_counts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.monthly_counts VALUES (1, '2026-12', 14);


--
-- Data for Name: notification_channels; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notification_channels VALUES (1, 'chn_1a2c419393a856202bd33aae8fd7b4359d9', 1, 1, 'slack', true, 'gAAAAABrND_NiRs4yaKXW-TDkGNU1a-ovXzedO62Oh2ml3jgK50xWOQVgtcMwOt6mzn5sRs8zwnVmu8BausGdIv_CstKfc0oEMWfAjSNLJVbMnNdemF_TR60smzo3-PCa-cL2x0i2wgM3O33ggXdnvl3eEz6cSlbEa3f0Tf3s8CH_DBYNQyiIeM=', '2026-12-29 23:18:37.114758+00');
INSERT INTO public.notification_channels VALUES (2, 'chn_1a2c419394c44dc947f4ae544d119c0521c', 1, 1, 'whatsapp', true, 'gAAAAABrND_NwqQ9KHew6HVTASRJ_CAbDCUEqR85tqCX03jfUP9Ij2yaYZUPck8Vrj4L4P0ef-yU7SSvO5CeeNhdHv9islsfyMMhmnbiFtpNH-GxUoYUfEwVVXjIJKwByrU52bnfqfJTsRJjR3zUFbQ8PP3INkDLlZMI99YWJF7J2q3Xbg5NdjObaNGkWD0h7cspILkfbvH1A4YujAoJ4KdMbzAv7mbAJed5A0tZYUNxRpSrPwPpOtE8pC3V9qRl6Z4vUWVjkf2qTi8SsQXp6RaHtr6pqXaICKJSrS1RJLJpf6z1S7uDqVo=', '2026-12-29 23:18:37.13239+00');


--
-- Data for Name: notification_people; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notification_people VALUES (1, 1, '7', 'Ama Owusu', 'ama@example.com', '+233244123456', 'gAAAAABrND_NNiinS1Znp5XmglrWyoG9HLEjFxSnZCUatV8X0VwegX-q-mPYmt1t1qbkKXnkSAZtuB-1iodKmy7rgKteasq9YtkTaVop_kNezV4bKv1ZJ6UO2t0XvqFC51FLrZ28jrxhQIXy1h5nXAKIR2meN0QCfvdhkJ1TD9-sRWBboUMou0Y=', NULL, NULL, '[]', '2026-12-29 23:18:37.177287+00');


--
-- Data for Name: notification_recipients; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notification_recipients VALUES (1, 0, 'customer', NULL, NULL, NULL, 'sent_slack@example.com', '+233244100000', 'gAAAAABrND_O_BFM2y8HT8VCmo1SR0A2euHjpxgBJnJkUvOlpLg6c1-8OWKvTKg1Le3zx2sTcQmB2b5ugZcxV6EZcFx9Js59d4cACWfTaXCAxLYkx1f2MO6z1zwosUUTMENVNFAZ83-4qeXbh-Qs0CsuroenGAYt7yFpOz_X5R6BCGI_fDPsRNw=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (2, 0, 'customer', NULL, NULL, NULL, 'sent_whatsapp@example.com', '+233244100000', 'gAAAAABrND_PkMyYerrpbl7_BowJ3Kpsx0U8PqBC2wDWH68ErHN_6UBAggwSgsprF5MOEA2j0EhUUFa4159CEa_pdoEbdOQfIxJgpr10XYvbedk5oEx8ZRfUMkpcownIh37x7G73PJGlLiNfrXxj0ZjbQsa19AGUQaqvxs7OGD693j0klJNPaG4=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (3, 0, 'customer', '7', NULL, NULL, 'sent_inbox@example.com', '+233244100000', 'gAAAAABrND_PZ_17lmVqnOmDq35SCM_SDq2LQ_ghaMspEOiv7kHcbb6grxtP1t6fQto8QrjoR9ox9lnmKHmXSSdcPnvLWYjgRZ3FagtvN2Y7M0lylgpZjORiaE2eXiSJPXApc_eAc6cIL5cfQ8N17-cdlVDvQSwB74wXnediNeehwxrQYNslA4Y=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (4, 0, 'customer', NULL, NULL, NULL, 'patient0@example.com', '+233244100050', NULL, NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (5, 0, 'customer', NULL, NULL, NULL, 'patient1@example.com', '+233244100051', NULL, NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (6, 0, 'customer', NULL, NULL, NULL, 'unknown_slack@example.com', '+233244100000', 'gAAAAABrND_QvtGXjSwKliv7uGcHXDk3tERB_S2JjcYszEx3YVAaENYDsjvRArMpU6F36M8q5DkpCUGSJYTZheSN11jYFexq-23fsTFV-kSWdLpZqowxY4MFmsaeAQX2Ou9NJdNMeYC5exlr81cVzg4nRtRmTduaj35gPacI56BKIJOmzSbg4Io=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (7, 0, 'customer', NULL, NULL, NULL, 'unknown_whatsapp@example.com', '+233244100000', 'gAAAAABrND_QTGceBL1Ke5zZIyzq_wkNGAlcJa3kfD9YfZVnoij3Kvq9AuL4gaOIstgf2ANhYRrtxeHmZHcepthtqg452P0t5fmChYYbLhg3WMaoEhtzVEPTHdjjw5XH7pjsi9Npw_3YCPu7-mfd7SVoYzTKQqjXld4iMOZR6Ebhxzk2Nh1afuA=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (8, 0, 'customer', NULL, NULL, NULL, 'waiting_slack@example.com', '+233244100000', NULL, NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (9, 0, 'customer', NULL, NULL, NULL, 'waiting_without_account@example.com', '+233244100000', 'gAAAAABrND_aGGEXDgM-BCxhYItF9iSPwER5P5_vkZBifFERn2khCFk4GyV-iWBjiG2KTatVQDcSbMq43B0qi59fiWFuELFjzHyl7qNUOlHxn7tcx6CAPU_kUd7HBWaHr0JqMjdrUtA_Gvrd8LDsygAGdG54Ad5GzxLHF-LkLa4LSg23NhIYvuuLwPNKCH2Wr8CoxfIuUn8n', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (10, 0, 'customer', NULL, NULL, NULL, 'waiting_whatsapp@example.com', '+233244100000', 'gAAAAABrND_alanKr9p0agN5nGR9llNvsHd_6sKu2RtWClV1lFf1e92auuI_edPOZ7ZooaBhYtmzcbkDhip4G08cq2yEZSy3vkPCKkRPkj0cbM9N9ZR4pB-2NlV-DcQekQaaiFiO-CTSFu_WWF7Szrf-JJEDYjjFeZRszyGXd0V1VRmSgiJPPV8=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (11, 0, 'customer', NULL, NULL, NULL, 'claimed_slack@example.com', '+233244100000', 'gAAAAABrND_aR6Z0rcczR0hSlqtjZMdLMd2b7w4TTSseQ8yrlTIk1MkMz_fn3M85R5CYzPCSRxXlrWf3CNQfXE7jDJf9ZClYzgDJiq63IW7d5yDt3xUwErUyLk5AgEA505zjKrRM3rDwZo25XRJKK2j_HybxYHfllJ3G6CNJpAEtpxjBowghSpU=', NULL, NULL, NULL);
INSERT INTO public.notification_recipients VALUES (12, 0, 'customer', '7', NULL, NULL, 'not_begun@example.com', '+233244100000', 'gAAAAABrND_a1gbfSd3epIw5BdMoST-U_YZZNtC_Lu1DsoaodIweHONJfg9B2eO8QhDy8BwuASr5--Mg_OTbupH5YDtil1zcse3QpBLPSQSw-KIUwHXspBFTvpMLcd7A_KVkAzhnVHAS-1u-1259n18gN1vLhEI8mcqH9A9W6YeBIc6XOLzUCYc=', NULL, NULL, NULL);


--
-- Data for Name: notification_rules; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notification_rules VALUES (1, 1, 'appointment_reminder', 'sms', true, '[60]', '2026-12-29 23:18:39.30136+00');
INSERT INTO public.notification_rules VALUES (1, 1, 'appointment_reminder', 'email', true, '[60]', '2026-12-29 23:18:39.31766+00');


--
-- Data for Name: notification_wordings; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: notifications; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notifications VALUES (1, 'ntf_1a2c4193ffbb2b32ab38bce069f5db62756', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4193fee004bc6c9dc78d6c4476a46e4', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "sent_slack", "format": "text"}, "slack": {"body": "sent_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "sent_slack", "language": "en"}}', 1, '2026-12-29 23:18:38.843142+00', '2026-12-29 23:18:39.00006+00');
INSERT INTO public.notifications VALUES (2, 'ntf_1a2c41940d1bfd0a0e06ea46767b33330f5', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c41940c487495c43bf6f5af2f5a8e494', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "sent_whatsapp", "format": "text"}, "slack": {"body": "sent_whatsapp", "format": "text"}, "whatsapp": {"format": "text", "template": "sent_whatsapp", "language": "en"}}', 1, '2026-12-29 23:18:39.057865+00', '2026-12-29 23:18:39.196745+00');
INSERT INTO public.notifications VALUES (3, 'ntf_1a2c41941805ebc712356d905b1e78eecb5', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4194177bdb259e41bbfd769a6adabc9', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "sent_inbox", "format": "text"}, "slack": {"body": "sent_inbox", "format": "text"}, "whatsapp": {"format": "text", "template": "sent_inbox", "language": "en"}}', 1, '2026-12-29 23:18:39.232931+00', '2026-12-29 23:18:39.273651+00');
INSERT INTO public.notifications VALUES (4, 'ntf_1a2c41941f676e4833ab916e7b0dcb5d061', 1, 1, 1, 'appointment_confirmed', 'transactional', 'req_1a2c41941e45cd399d98227a3eed0b8ffe9', 'visit-0', 'appointment', 'visit-0', NULL, NULL, NULL, '{"appointment_id": "visit-0", "appointment_date": {"$date": "2026-12-30T23:18:39+00:00", "timezone": "UTC"}, "appointment_time": {"$time": "2026-12-30T23:18:39+00:00", "timezone": "UTC"}, "appointment_end_time": {"$time": "2026-12-30T23:18:39+00:00", "timezone": "UTC"}, "appointment_details": "", "customer_name": "", "customer_first_name": "", "customer_email": "patient0@example.com", "customer_phone": "+233244100050", "customer_label": "patient0@example.com", "greeting": "Hello"}', '{}', 1, '2026-12-29 23:18:39.351007+00', '2026-12-29 23:18:39.615801+00');
INSERT INTO public.notifications VALUES (5, 'ntf_1a2c4194247a322e62cb9d9da3d7277c933', 1, 1, 1, 'appointment_confirmed', 'transactional', 'req_1a2c4194235367913fc6359d6e135c45270', 'visit-1', 'appointment', 'visit-1', NULL, NULL, NULL, '{"appointment_id": "visit-1", "appointment_date": {"$date": "2027-01-05T23:18:39+00:00", "timezone": "UTC"}, "appointment_time": {"$time": "2027-01-05T23:18:39+00:00", "timezone": "UTC"}, "appointment_end_time": {"$time": "2027-01-05T23:18:39+00:00", "timezone": "UTC"}, "appointment_details": "", "customer_name": "", "customer_first_name": "", "customer_email": "patient1@example.com", "customer_phone": "+233244100051", "customer_label": "patient1@example.com", "greeting": "Hello"}', '{}', 1, '2026-12-29 23:18:39.431984+00', '2026-12-29 23:18:39.615801+00');
INSERT INTO public.notifications VALUES (6, 'ntf_1a2c41945387d6aadba27b8068ab920933f', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4194532ab6e2eb10ce5a5584e248abe', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "unknown_slack", "format": "text"}, "slack": {"body": "unknown_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "unknown_slack", "language": "en"}}', 1, '2026-12-29 23:18:40.184793+00', '2026-12-29 23:18:40.284528+00');
INSERT INTO public.notifications VALUES (7, 'ntf_1a2c41945c16589a92f0ba837b9064d647d', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c41945b9dfd0d79d1617c04ce6953233', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "unknown_whatsapp", "format": "text"}, "slack": {"body": "unknown_whatsapp", "format": "text"}, "whatsapp": {"format": "text", "template": "unknown_whatsapp", "language": "en"}}', 1, '2026-12-29 23:18:40.322093+00', '2026-12-29 23:18:40.415856+00');
INSERT INTO public.notifications VALUES (8, 'ntf_1a2c4196d8119e8e71088b6520e60901c11', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4196d8154562ae843de29635194c2c4', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "waiting_slack", "format": "text"}, "slack": {"body": "waiting_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "waiting_slack", "language": "en"}}', 1, '2026-12-29 23:18:50.497065+00', NULL);
INSERT INTO public.notifications VALUES (9, 'ntf_1a2c4196d81778ec1adfb484bf2c6296a42', 2, 1, 2, 'order_shipped', 'transactional', 'req_1a2c4196d812ce3b8e4b16721a311092e09', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "waiting_without_account", "format": "text"}, "slack": {"body": "waiting_without_account", "format": "text"}, "whatsapp": {"format": "text", "template": "waiting_without_account", "language": "en"}}', 1, '2026-12-29 23:18:50.497065+00', NULL);
INSERT INTO public.notifications VALUES (10, 'ntf_1a2c4196d812a9cb4cc0f88d3c22057d04f', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4196d81957ebad22a207a3edf96b1a5', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "waiting_whatsapp", "format": "text"}, "slack": {"body": "waiting_whatsapp", "format": "text"}, "whatsapp": {"format": "text", "template": "waiting_whatsapp", "language": "en"}}', 1, '2026-12-29 23:18:50.497065+00', NULL);
INSERT INTO public.notifications VALUES (11, 'ntf_1a2c4196d812b74718a6ab33fcfd7a8bf60', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4196d813223cc712bcbc4f563088318', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "claimed_slack", "format": "text"}, "slack": {"body": "claimed_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "claimed_slack", "language": "en"}}', 1, '2026-12-29 23:18:50.497065+00', NULL);
INSERT INTO public.notifications VALUES (12, 'ntf_1a2c4196d81e00e64d7fb543a75f7fb824d', 1, 1, 1, 'order_shipped', 'transactional', 'req_1a2c4196d8162f09b9e312b4853bb424944', NULL, NULL, NULL, NULL, NULL, NULL, '{}', '{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "not_begun", "format": "text"}, "slack": {"body": "not_begun", "format": "text"}, "whatsapp": {"format": "text", "template": "not_begun", "language": "en"}}', 1, '2026-12-29 23:18:50.497065+00', NULL);


--
-- Data for Name: organisations; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.organisations VALUES (1, 'org_1a2c4193870234f6decabebd32f0642ef4c', 'Odumase Hill School', 'GH', 'UTC', '2026-12-29 23:18:36.912229+00');
INSERT INTO public.organisations VALUES (2, 'org_1a2c41938b46653b8ea224a5c0552147458', 'Adenta Clinic', 'GH', 'UTC', '2026-12-29 23:18:36.980415+00');
INSERT INTO public.organisations VALUES (3, 'org_1a2c41938e53f5117f5b1cc0983a3bb3c18', 'Osu Books', 'GH', 'UTC', '2026-12-29 23:18:37.029632+00');


--
-- Data for Name: outbox; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.outbox VALUES (25, 'webhook:1', 'evt_1a2c4196d819ca63508c4775ace64f58b96', 0, 0, 0, '2026-12-29 23:18:55.092979+00', NULL, 1, 10, NULL, NULL, NULL, 'It answered 500.', NULL, NULL);
INSERT INTO public.outbox VALUES (27, 'webhook:1', 'evt_1a2c4196d81c8adcae47af000df96cd8c96', 0, 0, 0, '2026-12-29 23:18:50.497065+00', NULL, 1, 10, 'd4cb271804770a1c', '2026-12-29 23:18:50.497065+00', NULL, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (29, 'mail:2', 'rcp_1a2c4196d811ca23168bbbbcad0094a2de8', 1, 0, 1, '2026-12-29 23:18:52.497065+00', NULL, 1, 6, NULL, NULL, NULL, 'Resend''s answer did not arrive (RemoteProtocolError).', 'req_1a2c4196d81542ea927edeebce4c201004c', NULL);
INSERT INTO public.outbox VALUES (31, 'mail:2', 'rcp_1a2c4196d81ce1612b6f9785e9a20006896', 1, 0, 1, '2026-12-29 23:18:50.497065+00', NULL, 1, 6, 'dd6f88798626e356', '2026-12-29 23:18:50.497065+00', 'mail:2', NULL, 'req_1a2c4196d81696c9ef08044764abe9ea3ed', NULL);
INSERT INTO public.outbox VALUES (33, 'mail:2', 'rcp_1a2c4196d81043dc75b55f5f4886699a226', 1, 0, 1, '2026-12-29 23:18:50.497065+00', NULL, 0, 6, NULL, NULL, NULL, NULL, 'req_1a2c4196d81ac9bc51b6a2653c0de8b0e79', NULL);
INSERT INTO public.outbox VALUES (34, 'mail:1', 'rcp_1a2c4196d815cf91f63ab0bfca9d871de37', 1, 0, 1, '2026-12-29 23:18:50.497065+00', NULL, 1, 6, 'd5d64ba6a98454ac', '2026-12-29 23:18:50.497065+00', 'mail:1', NULL, 'req_1a2c4196d81b14bfa48ba5cda4104416e2a', NULL);
INSERT INTO public.outbox VALUES (36, 'channel:slack:1:1', '8', 0, 0, 1, '2026-12-29 23:18:52.497065+00', NULL, 1, 7, NULL, NULL, NULL, 'Slack answered 429: rate_limited.', 'req_1a2c4196d8154562ae843de29635194c2c4', NULL);
INSERT INTO public.outbox VALUES (38, 'channel:slack:2:1', '9', 0, 0, 2, '2026-12-29 23:18:52.497065+00', NULL, 1, 7, NULL, NULL, NULL, 'Slack answered 429: rate_limited.', 'req_1a2c4196d812ce3b8e4b16721a311092e09', NULL);
INSERT INTO public.outbox VALUES (40, 'channel:whatsapp:1:1', '10', 0, 0, 1, '2026-12-29 23:18:52.497065+00', NULL, 1, 7, NULL, NULL, NULL, 'WhatsApp error 131057: It went wrong.', 'req_1a2c4196d81957ebad22a207a3edf96b1a5', NULL);
INSERT INTO public.outbox VALUES (42, 'channel:slack:1:1', '11', 0, 0, 1, '2026-12-29 23:18:50.497065+00', NULL, 1, 7, '2f06a33f16f700b4', '2026-12-29 23:18:50.497065+00', NULL, NULL, 'req_1a2c4196d813223cc712bcbc4f563088318', NULL);
INSERT INTO public.outbox VALUES (43, 'sms', 'msg_1a2c4196d8147af1629626dfc1c05f2d889', 1, 1, 1, '2026-12-29 23:18:50.497065+00', '2026-12-30 00:18:50.497065+00', 1, 12, 'c6ac7ad6fe80d411', '2026-12-29 23:18:50.497065+00', 'twilio', NULL, 'req_1a2c4196d81b67dec6d01281198e0c170f5', NULL);
INSERT INTO public.outbox VALUES (44, 'sms', 'msg_1a2c4196d815b82135479962430e85d8e00', 1, 1, 1, '2026-12-29 23:18:50.497065+00', '2026-12-30 00:18:50.497065+00', 1, 12, 'c6ac7ad6fe80d411', '2026-12-29 23:18:50.497065+00', 'twilio', NULL, 'req_1a2c4196d81d7efbf2d42a86a0d7f218f7b', NULL);
INSERT INTO public.outbox VALUES (45, 'sms-reports', 'rpt_1a2c4196d817fee1724470aca9bf56da973', 0, 0, 0, '2026-12-29 23:18:50.497065+00', NULL, 0, 18, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.outbox VALUES (46, 'sms', 'msg_1a2c4196d8152f6a620a08fbc04a19ae98d', 0, 0, 1, '2026-12-29 23:18:50.497065+00', '2026-12-29 23:28:50.497065+00', 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d81888ab93d8dc1b9351fde9d2e', 'gAAAAABrND_aamF-zLTeSGr4bMAI3r3lZXmF1wd3dZdRkmz8Rwqac9o6IBdeK_G0NkLblCaIc4o_4-mX9-HXJZPX4NWzoETdnihvxoPrje5QMjxbgJEykKRLmPm8iC_lb8Cou0KTEO67hxYOgptMMwXy8FqGvABlFhRgsrxNxDOxINKx8D307ZXSDW0NdKE8a6XMnIHnzrJwIUfB0t8dp4adWdH57P8bisjIeuTvAmRgigHd8Z_C9jQ=');
INSERT INTO public.outbox VALUES (47, 'sms', 'msg_1a2c4196d814dd35c1f13a5e9fe67b60338', 1, 1, 1, '2026-12-29 23:18:50.497065+00', '2026-12-30 00:18:50.497065+00', 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d81b6a977bb96bea0b5f61c3749', NULL);
INSERT INTO public.outbox VALUES (48, 'sms', 'msg_1a2c4196d817d91f4f10cb79be4e26734bc', 2, 2, 1, '2026-12-29 23:18:50.497065+00', NULL, 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d81159f14561785f8e9e0e10dcd', NULL);
INSERT INTO public.outbox VALUES (49, 'sms', 'msg_1a2c4196d815039214786e4aebe15a42e3f', 2, 2, 1, '2026-12-29 23:18:50.497065+00', NULL, 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d81159f14561785f8e9e0e10dcd', NULL);
INSERT INTO public.outbox VALUES (50, 'sms', 'msg_1a2c4196d8154169d99b7b8a38b2e9eae0f', 1, 0, 1, '2026-12-30 01:18:50.497065+00', '2026-12-30 02:18:50.497065+00', 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d8136b0d7406d9f25014feff8ad', NULL);
INSERT INTO public.outbox VALUES (51, 'sms', 'msg_1a2c4196d81991e8d47a26559451bff44af', 2, 3, 1, '2026-12-30 01:18:50.497065+00', NULL, 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d81eb631be1896a83b486cda74b', NULL);
INSERT INTO public.outbox VALUES (52, 'sms', 'msg_1a2c4196d81849def2ed9b99e9682303107', 2, 3, 1, '2026-12-30 01:18:50.497065+00', NULL, 0, 12, NULL, NULL, NULL, NULL, 'req_1a2c4196d81eb631be1896a83b486cda74b', NULL);
INSERT INTO public.outbox VALUES (53, 'mail:1', 'rcp_1a2c4196d814ac80bef0e5b8d41f9452217', 1, 0, 1, '2026-12-29 23:18:50.497065+00', NULL, 0, 6, NULL, NULL, NULL, NULL, 'req_1a2c4196d8107f515c602d34d6d1e58407f', NULL);
INSERT INTO public.outbox VALUES (54, 'mail:own-2:-1', 'rcp_1a2c4196d81f893e68d4d290254d982b4f8', 1, 0, 2, '2026-12-29 23:18:50.497065+00', NULL, 0, 6, NULL, NULL, NULL, NULL, 'req_1a2c4196d813213dcdc8badecb25f61869e', NULL);
INSERT INTO public.outbox VALUES (55, 'mail:own-3:1', 'rcp_1a2c4196d815c7170fab9ee8b9dd4696e7d', 1, 0, 3, '2026-12-29 23:18:50.497065+00', NULL, 0, 6, NULL, NULL, NULL, NULL, 'req_1a2c4196d813bb128f1bad667ee2ddddde3', NULL);
INSERT INTO public.outbox VALUES (56, 'notifications', 'ntf_1a2c4196d81e00e64d7fb543a75f7fb824d run_1a2c4196d81273665bb1eb3b46b67de57de', 0, 0, 1, '2026-12-29 23:18:50.497065+00', NULL, 0, 1, NULL, NULL, NULL, NULL, NULL, NULL);


--
-- Data for Name: own_mail_accounts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.own_mail_accounts VALUES (2, -1, true, 'office@clinic.example', 'gAAAAABrND_NSVu5CMzXVMU4IJ0BY1ofclwew49QX2UjwwnGSUCxGNrowZJNZ5UzpoUMaOp68uWvj6oCmvzn-uGjkjD7ivrS4rK3dIpI0rb9prHnLs07PT5r_Nn8W9hrUJq8aj1nR_IRQB3hPHIWG5iV_LQaL_t1X3_zN2MRsY8uUKTW7Mfq0B_blBSL8Z8sWlEatJYrP82JcTVvupbPAuvcoOgDnFpYgr3XIZ2Kv3IHOxwPbuM3JMk=', '2026-12-29 23:18:37.154223+00');
INSERT INTO public.own_mail_accounts VALUES (3, 1, true, 'orders@shop.example', 'gAAAAABrND_NJeo9zIhiu0_azoblhSq5dImkLx32r8eySlhvZRHJdn2rCxJGcoahSj6yZp8slOz9JPQ6QIACWDuBHaGRyvCNtygMba-Rog2WSccrKSIAZjiAi6RSQJzdyaNLCvbwetzI1P4JWjKXgNX7egBrPKOYL4blYQbYnj8lST9pr7jBhq-SluOMu-tpTjbMuY7owQyT2bIyAcQ7OEjSHHTR7O6J4QbvRv-rxO1bh8pzOXKTA1I=', '2026-12-29 23:18:37.168731+00');


--
-- Data for Name: packs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.packs VALUES (1, 'pak_1a2c4193a4460e23e8b46415beec5a025d6', 1000, 5000, 'GHS', NULL);


--
-- Data for Name: password_links; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: payments; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.payments VALUES (1, 'pay_1a2c4193bea3be1a3682a7975b6b13b4a58', 'PAY-DVR92-W2956', '7d536ffd366e2def93e9d29069743ad4a2fec425435ce52513bae3a187db8240', 1, 'billing@school.example', 'paystack', 1000, 5000, 'GHS', '2026-12-29 23:18:37.802256+00', 'paid', NULL, 'http://127.0.0.1:48167/checkout/PAY-DVR92-W2956', NULL, 1, '2026-12-29 23:18:37.867053+00', 5000, 'mobile_money', 'Acme Ltd
1 High Street, Accra', 'Odumase Hill School', NULL, NULL, NULL);


--
-- Data for Name: people; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.people VALUES (1, 'per_1a2c4193a157a38841804394d5eff362b6f', 'admin@example.com', 'admin', NULL, 'scrypt:32768:8:1$qfPAt3twhzzXElqq$81806c29b0d585b5b7569275b736e64abd085ae7b03ee69ede05cdf706a43b6f2022c303c74891eb1a88d0e26ee354ddc897c181ecab7030e982061c6bffe772', '2026-12-29 23:18:37.333318+00', NULL);
INSERT INTO public.people VALUES (2, 'per_1a2c4193a59a6dc94c731ce5a28d24bc437', 'billing@school.example', NULL, NULL, 'scrypt:32768:8:1$9mSX2lFuBzJgcGaC$166ec41174d6a130aad5a63d7bbb778d533534617c34e1faa5fd94d9c67a60d526f4dc6f27eac2f823f88bfb282df23d1ba0319e1fe6e6cf7e8bbb8f1c011252', '2026-12-29 23:18:37.401423+00', '2026-12-29 23:18:37.693557+00');


--
-- Data for Name: products; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.products VALUES (1, 'school', 'School', 'school.example');


--
-- Data for Name: providers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.providers VALUES ('sailup', 'gAAAAABrND_M3zUJXPzR7_ydT9ZEFBrM4UqsVUAXH6VFQeqIXMVqpQm6RzDc0e5zcYDRyuF7287DfeURgc6-ePcg6qN3CEETU4O-LfYBQJYqoTvyi3MXQgkCZ5ykqxSQuKDyEcium4zlwNpnNkD6LnOsg9m214ksgretyQoY_XibvvVo7udfFWg=', 'http://127.0.0.1:1002', 30, 4, 'standby', false, 0, 0, NULL, NULL, NULL, NULL, NULL, '820', 'texts', '2026-12-29 23:18:38.591094+00', 1);
INSERT INTO public.providers VALUES ('twilio', 'gAAAAABrND_MxiFE1XxtaUUuPV_HVpYxnjpzghjrzSJ4tBm2NSqPkazjzDIFbgGKGXPZkymlt_9XX97IrWi-CWB5PChrsv93Kff4OgdUc9TNp3gt8PLl8cYZO0ZEEJv8kKCywHzc02R31_Cs6ZA9qBNds9QTFyAIzxM2j4mlL0232NKBDamjWzdbUtsDiwCeHU13Yj8O8bjt', 'http://127.0.0.1:1001', 50, 2, 'sending', false, 0, 0, NULL, NULL, NULL, NULL, '2026-12-29 23:18:50.497065+00', '41.20', 'USD', '2026-12-29 23:18:38.606728+00', 1);


--
-- Data for Name: purged_texts; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: rate_windows; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.rate_windows VALUES ('requests:srv_1a2c419390a92844d772284953c8233c066', '2026-12-29 23:19:37.08434+00', 600);
INSERT INTO public.rate_windows VALUES ('requests:srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', '2026-12-29 23:19:37.107173+00', 600);
INSERT INTO public.rate_windows VALUES ('requests:srv_1a2c41938f84fe9532acfc59269135cdf81', '2026-12-29 23:19:37.161337+00', 600);
INSERT INTO public.rate_windows VALUES ('payments:1', '2026-12-29 23:19:37.791868+00', 1);
INSERT INTO public.rate_windows VALUES ('requests:srv_1a2c41938cffebb146ca07b163c53faf229', '2026-12-29 23:19:40.038715+00', 600);
INSERT INTO public.rate_windows VALUES ('reports', '2026-12-29 23:19:50.497065+00', 600);


--
-- Data for Name: receipt_count; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.receipt_count VALUES (1, 1);


--
-- Data for Name: second_factors; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: sender_names; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sender_names VALUES (1, 'twilio', NULL, 'Acme', 'registered', NULL, NULL, NULL, '2026-12-29 23:18:36.824823+00');
INSERT INTO public.sender_names VALUES (2, 'sailup', NULL, 'Acme', 'registered', NULL, NULL, NULL, '2026-12-29 23:18:36.845222+00');


--
-- Data for Name: sender_requests; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: servers; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.servers VALUES (1, 'srv_1a2c4193890dd7f3d455ed4f6966e1d62ea', 'A server', 1, NULL, true, '2026-12-29 23:18:36.944082+00');
INSERT INTO public.servers VALUES (2, 'srv_1a2c41938cffebb146ca07b163c53faf229', 'A server', 1, NULL, true, '2026-12-29 23:18:37.007249+00');
INSERT INTO public.servers VALUES (3, 'srv_1a2c41938f84fe9532acfc59269135cdf81', 'A server', 1, NULL, true, '2026-12-29 23:18:37.048335+00');
INSERT INTO public.servers VALUES (4, 'srv_1a2c419390a92844d772284953c8233c066', 'A server', 1, NULL, true, '2026-12-29 23:18:37.066768+00');


--
-- Data for Name: sessions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sessions VALUES ('ba28a16bbb47f992bedc5f2e84a343c2717824f23f4859c68168e1e32ac02a39', 2, '2026-12-30 11:18:37.693557+00');


--
-- Data for Name: settings; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.settings VALUES (1, 'notify.short_links', 1, 'true');
INSERT INTO public.settings VALUES (2, 'notify.charge_texts', NULL, 'true');
INSERT INTO public.settings VALUES (3, 'billing.seller', NULL, '"Acme Ltd\n1 High Street, Accra"');


--
-- Data for Name: short_links; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.short_links VALUES ('r6JjG1j1KT', 1, 'https://school.example/term', '2026-12-29 23:18:38.464196+00');


--
-- Data for Name: sms_reports; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.sms_reports VALUES (1, 'rpt_1a2c4196d817fee1724470aca9bf56da973', 'twilio', 'SM92e76d6183d1432b96477594d2c3b967', 'delivered', true, 'delivered', false, NULL, '+233244123456', 'msg_1a2c4196d815b82135479962430e85d8e00', '2026-12-29 23:18:50.497065+00', NULL);


--
-- Data for Name: submissions; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: subscriptions; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.subscriptions VALUES (1, 1, 0, '["odumase.school.example"]');
INSERT INTO public.subscriptions VALUES (2, 1, 0, '["odumase.school.example"]');
INSERT INTO public.subscriptions VALUES (3, 1, 0, '["odumase.school.example"]');


--
-- Data for Name: tallies; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.add_webhook", "le": "0.025"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.add_webhook", "le": "sum"}', 16743);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_batch_texts", "le": "0.01"}', 3);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_batch_texts", "le": "sum"}', 11993);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_channels", "le": "0.01"}', 3);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_channels", "le": "sum"}', 24992);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_rules", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_rules", "le": "sum"}', 2992);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_webhooks", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.list_webhooks", "le": "sum"}', 3915);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_appointment", "le": "0.025"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_appointment", "le": "sum"}', 32533);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_email_usage", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_email_usage", "le": "sum"}', 2545);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_inbox", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_inbox", "le": "sum"}', 5091);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_notification", "le": "0.05"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_person", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_person", "le": "sum"}', 1103);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_sender", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_sender", "le": "sum"}', 2676);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_usage", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_usage", "le": "sum"}', 4656);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_batch", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_text", "le": "0.01"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "public.take_report", "le": "0.05"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "public.take_report", "le": "sum"}', 29393);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.add_webhook", "status": "201"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.list_batch_texts", "status": "200"}', 3);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.list_channels", "status": "200"}', 3);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.list_rules", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.list_webhooks", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_appointment", "status": "200"}', 2);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_email_usage", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_inbox", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_person", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_sender", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_usage", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "public.take_report", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "first", "le": "0.01"}', 2);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "first", "le": "0.025"}', 2);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "own account", "le": "0.05"}', 1);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "own account", "le": "sum"}', 40511);
INSERT INTO public.tallies VALUES ('emails', '{"mailer": "first", "state": "sent"}', 3);
INSERT INTO public.tallies VALUES ('emails', '{"mailer": "first", "state": "unknown"}', 1);
INSERT INTO public.tallies VALUES ('emails', '{"mailer": "own account", "state": "unknown"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.put_appointment", "le": "0.1"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.put_appointment", "le": "sum"}', 168308);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_balance", "le": "0.01"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_balance", "le": "sum"}', 6414);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "first", "le": "sum"}', 185110);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "twilio", "le": "0.01"}', 6);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "twilio", "le": "sum"}', 442186);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_batch", "le": "0.01"}', 6);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_batch", "le": "0.025"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_batch", "le": "sum"}', 48555);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_email", "le": "0.01"}', 33);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_email", "le": "0.025"}', 11);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_email", "le": "0.05"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_email", "le": "sum"}', 350748);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_notification", "le": "0.01"}', 25);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_notification", "le": "0.025"}', 31);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_notification", "le": "sum"}', 625255);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_text", "le": "0.01"}', 19);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_text", "le": "0.025"}', 5);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.read_text", "le": "sum"}', 152503);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_batch", "le": "0.025"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_batch", "le": "sum"}', 36352);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_email", "le": "0.025"}', 8);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_email", "le": "0.05"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_email", "le": "sum"}', 192470);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_notification", "le": "0.025"}', 7);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_notification", "le": "0.05"}', 3);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_notification", "le": "sum"}', 243095);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_text", "le": "0.05"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_text", "le": "0.25"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.set_channel", "le": "0.025"}', 3);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.set_channel", "le": "sum"}', 49789);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.set_person", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.set_person", "le": "sum"}', 9567);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.set_rule", "le": "0.025"}', 2);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.set_rule", "le": "sum"}', 30324);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "billing.buy", "le": "0.05"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "billing.buy", "le": "0.1"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "billing.buy", "le": "sum"}', 126992);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "billing.choose_password", "le": "0.1"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "billing.choose_password", "le": "0.25"}', 1);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "billing.choose_password", "le": "sum"}', 261717);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.put_appointment", "status": "200"}', 2);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_balance", "status": "200"}', 2);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_batch", "status": "200"}', 7);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_email", "status": "200"}', 45);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_notification", "status": "200"}', 57);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.read_text", "status": "200"}', 24);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.send_batch", "status": "201"}', 3);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.send_email", "status": "201"}', 10);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.send_notification", "status": "201"}', 10);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.set_channel", "status": "200"}', 3);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.set_person", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.set_rule", "status": "200"}', 2);
INSERT INTO public.tallies VALUES ('requests', '{"route": "billing.buy", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "billing.buy", "status": "303"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "billing.choose_password", "status": "200"}', 1);
INSERT INTO public.tallies VALUES ('requests', '{"route": "billing.choose_password", "status": "303"}', 1);
INSERT INTO public.tallies VALUES ('texts', '{"provider": "twilio", "state": "unknown"}', 4);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_text", "le": "0.025"}', 6);
INSERT INTO public.tallies VALUES ('request_seconds', '{"route": "api.send_text", "le": "sum"}', 271018);
INSERT INTO public.tallies VALUES ('requests', '{"route": "api.send_text", "status": "201"}', 10);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "first", "le": "0.05"}', 2);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "first", "le": "0.1"}', 1);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "second", "le": "0.01"}', 1);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "second", "le": "sum"}', 7788);
INSERT INTO public.tallies VALUES ('answer_seconds', '{"provider": "twilio", "le": "0.5"}', 1);
INSERT INTO public.tallies VALUES ('texts', '{"provider": "twilio", "state": "sent"}', 3);


--
-- Data for Name: templates; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.templates VALUES (1, 'sign_in_code', '{code} is your {name} sign-in code for {host}. It expires in {minutes} minutes.', '["code"]', true, '2026-12-29 23:18:36.501177+00');
INSERT INTO public.templates VALUES (2, 'password_reset_code', '{code} is your {name} password reset code for {host}. It expires in {minutes} minutes.', '["code"]', true, '2026-12-29 23:18:36.501177+00');


--
-- Data for Name: text_totals; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: text_totals_mark; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.text_totals_mark VALUES (1, '2000-01-01 00:00:00+00');


--
-- Data for Name: text_usage; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.text_usage VALUES (1, '2026-12-29', 1, false, 3, 3);


--
-- Data for Name: timed_runs; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.timed_runs VALUES ('check', '2026-12-29 23:28:37.906277+00');
INSERT INTO public.timed_runs VALUES ('text_totals', '2026-12-29 23:19:07.914526+00');
INSERT INTO public.timed_runs VALUES ('purge', '2026-12-30 23:18:37.908616+00');
INSERT INTO public.timed_runs VALUES ('alerts', '2026-12-29 23:19:37.928261+00');
INSERT INTO public.timed_runs VALUES ('console_records', '2026-12-30 00:18:37.945867+00');
INSERT INTO public.timed_runs VALUES ('overdue', '2026-12-29 23:18:55.497065+00');
INSERT INTO public.timed_runs VALUES ('reminders', '2026-12-29 23:18:51.997065+00');


--
-- Data for Name: unguarded; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: uploads; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: webhook_attempts; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.webhook_attempts VALUES (1, 1, '2026-12-29 23:18:50.497065+00', 500, 'It answered 500.');


--
-- Data for Name: webhook_deliveries; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.webhook_deliveries VALUES (1, 'evt_1a2c4196d819ca63508c4775ace64f58b96', 1, 'message.changed', '{"type":"message.changed","timestamp":"2026-12-29T23:18:50.497065Z","data":{"organisation":"org_1a2c4193870234f6decabebd32f0642ef4c","message":"msg_1a2c4196d81b2fdd10ca786382c6c8ca994","state":"sent","reason":null,"reference":null}}', 'waiting', '2026-12-29 23:18:50.497065+00');
INSERT INTO public.webhook_deliveries VALUES (2, 'evt_1a2c4196d81c8adcae47af000df96cd8c96', 1, 'message.changed', '{"type":"message.changed","timestamp":"2026-12-29T23:18:50.497065Z","data":{"organisation":"org_1a2c4193870234f6decabebd32f0642ef4c","message":"msg_1a2c4196d812ee0ccf220b7308906b79308","state":"sent","reason":null,"reference":null}}', 'waiting', '2026-12-29 23:18:50.497065+00');


--
-- Data for Name: webhook_endpoints; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.webhook_endpoints VALUES (1, 'whk_1a2c4193922aca69d2a76094967859865e4', 4, 'http://127.0.0.1:1009', '["message.changed"]', 'gAAAAABrND_NVJRua7ZKUPfCcT8859XaFrpSggw1EoNu_Zhc4xeznlIvsuJVtoDkeVOdEaK8xPVcoWalc2QK3yQVXxHCa8H3y52L-8eTj-Y_dAQxBMrtobkQ_stfCJORPvS2jPKixQLyGVw4U6hahWlVBED4zEhhDA==', '2026-12-29 23:18:37.090352+00', '2026-12-29 23:18:50.497065+00', NULL, NULL);


--
-- Name: appointment_changes_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.appointment_changes_id_seq', 2, true);


--
-- Name: appointments_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.appointments_id_seq', 2, true);


--
-- Name: audit_log_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.audit_log_id_seq', 44, true);


--
-- Name: batches_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.batches_id_seq', 3, true);


--
-- Name: block_history_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.block_history_id_seq', 1, false);


--
-- Name: blocks_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.blocks_id_seq', 1, false);


--
-- Name: deliveries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.deliveries_id_seq', 16, true);


--
-- Name: delivery_attempts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.delivery_attempts_id_seq', 10, true);


--
-- Name: email_recipients_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.email_recipients_id_seq', 12, true);


--
-- Name: emails_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.emails_id_seq', 12, true);


--
-- Name: inbox_items_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.inbox_items_id_seq', 1, true);


--
-- Name: inboxes_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.inboxes_id_seq', 1, true);


--
-- Name: keys_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.keys_id_seq', 4, true);


--
-- Name: ledger_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.ledger_id_seq', 16, true);


--
-- Name: mailers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.mailers_id_seq', 2, true);


--
-- Name: members_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.members_id_seq', 1, true);


--
-- Name: messages_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.messages_id_seq', 16, true);


--
-- Name: notification_channels_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.notification_channels_id_seq', 2, true);


--
-- Name: notification_wordings_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.notification_wordings_id_seq', 1, false);


--
-- Name: notifications_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.notifications_id_seq', 12, true);


--
-- Name: organisations_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.organisations_id_seq', 3, true);


--
-- Name: outbox_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.outbox_id_seq', 56, true);


--
-- Name: packs_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.packs_id_seq', 1, true);


--
-- Name: payments_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.payments_id_seq', 1, true);


--
-- Name: people_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.people_id_seq', 2, true);


--
-- Name: products_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.products_id_seq', 1, true);


--
-- Name: purged_texts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.purged_texts_id_seq', 1, false);


--
-- Name: receipt_count_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.receipt_count_id_seq', 1, false);


--
-- Name: sender_names_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sender_names_id_seq', 2, true);


--
-- Name: servers_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.servers_id_seq', 4, true);


--
-- Name: settings_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.settings_id_seq', 3, true);


--
-- Name: sms_reports_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.sms_reports_id_seq', 1, true);


--
-- Name: templates_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.templates_id_seq', 2, true);


--
-- Name: text_totals_mark_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.text_totals_mark_id_seq', 1, false);


--
-- Name: unguarded_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.unguarded_id_seq', 1, false);


--
-- Name: uploads_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.uploads_id_seq', 1, false);


--
-- Name: webhook_attempts_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.webhook_attempts_id_seq', 1, true);


--
-- Name: webhook_deliveries_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.webhook_deliveries_id_seq', 2, true);


--
-- Name: webhook_endpoints_id_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.webhook_endpoints_id_seq', 1, true);


--
-- Name: alembic_version alembic_version_pkc; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);


--
-- Name: alerts pk_alerts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alerts
    ADD CONSTRAINT pk_alerts PRIMARY KEY (trouble);


--
-- Name: allowance_use pk_allowance_use; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.allowance_use
    ADD CONSTRAINT pk_allowance_use PRIMARY KEY (organisation_id, product_id, month);


--
-- Name: appointment_attendees pk_appointment_attendees; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_attendees
    ADD CONSTRAINT pk_appointment_attendees PRIMARY KEY (appointment_id, "position");


--
-- Name: appointment_changes pk_appointment_changes; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_changes
    ADD CONSTRAINT pk_appointment_changes PRIMARY KEY (id);


--
-- Name: appointment_reminders pk_appointment_reminders; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_reminders
    ADD CONSTRAINT pk_appointment_reminders PRIMARY KEY (appointment_id, fingerprint, channel, minutes);


--
-- Name: appointment_rules_planned pk_appointment_rules_planned; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_rules_planned
    ADD CONSTRAINT pk_appointment_rules_planned PRIMARY KEY (organisation_id, product_id, channel);


--
-- Name: appointments pk_appointments; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT pk_appointments PRIMARY KEY (id);


--
-- Name: audit_log pk_audit_log; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.audit_log
    ADD CONSTRAINT pk_audit_log PRIMARY KEY (id);


--
-- Name: balance_readings pk_balance_readings; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.balance_readings
    ADD CONSTRAINT pk_balance_readings PRIMARY KEY (provider, at);


--
-- Name: balances pk_balances; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.balances
    ADD CONSTRAINT pk_balances PRIMARY KEY (organisation_id);


--
-- Name: batches pk_batches; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT pk_batches PRIMARY KEY (id);


--
-- Name: block_history pk_block_history; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.block_history
    ADD CONSTRAINT pk_block_history PRIMARY KEY (id);


--
-- Name: blocks pk_blocks; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT pk_blocks PRIMARY KEY (id);


--
-- Name: credit_notices pk_credit_notices; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credit_notices
    ADD CONSTRAINT pk_credit_notices PRIMARY KEY (public_id);


--
-- Name: deliveries pk_deliveries; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT pk_deliveries PRIMARY KEY (id);


--
-- Name: delivery_attempts pk_delivery_attempts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.delivery_attempts
    ADD CONSTRAINT pk_delivery_attempts PRIMARY KEY (id);


--
-- Name: email_recipients pk_email_recipients; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.email_recipients
    ADD CONSTRAINT pk_email_recipients PRIMARY KEY (id);


--
-- Name: email_usage pk_email_usage; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.email_usage
    ADD CONSTRAINT pk_email_usage PRIMARY KEY (organisation_id, day, product_id);


--
-- Name: emails pk_emails; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.emails
    ADD CONSTRAINT pk_emails PRIMARY KEY (id);


--
-- Name: gateways pk_gateways; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.gateways
    ADD CONSTRAINT pk_gateways PRIMARY KEY (driver);


--
-- Name: idempotency_keys pk_idempotency_keys; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT pk_idempotency_keys PRIMARY KEY (server_id, organisation_id, key);


--
-- Name: inbox_items pk_inbox_items; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox_items
    ADD CONSTRAINT pk_inbox_items PRIMARY KEY (id);


--
-- Name: inboxes pk_inboxes; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inboxes
    ADD CONSTRAINT pk_inboxes PRIMARY KEY (id);


--
-- Name: keys pk_keys; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT pk_keys PRIMARY KEY (id);


--
-- Name: leases pk_leases; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.leases
    ADD CONSTRAINT pk_leases PRIMARY KEY (lane);


--
-- Name: ledger pk_ledger; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT pk_ledger PRIMARY KEY (id);


--
-- Name: mail_events pk_mail_events; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mail_events
    ADD CONSTRAINT pk_mail_events PRIMARY KEY (source, event_id);


--
-- Name: mail_reports pk_mail_reports; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mail_reports
    ADD CONSTRAINT pk_mail_reports PRIMARY KEY (public_id);


--
-- Name: mailer_use pk_mailer_use; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mailer_use
    ADD CONSTRAINT pk_mailer_use PRIMARY KEY (mailer_id, day);


--
-- Name: mailers pk_mailers; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mailers
    ADD CONSTRAINT pk_mailers PRIMARY KEY (id);


--
-- Name: members pk_members; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.members
    ADD CONSTRAINT pk_members PRIMARY KEY (id);


--
-- Name: messages pk_messages; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT pk_messages PRIMARY KEY (id);


--
-- Name: monthly_counts pk_monthly_counts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monthly_counts
    ADD CONSTRAINT pk_monthly_counts PRIMARY KEY (organisation_id, month);


--
-- Name: notification_channels pk_notification_channels; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_channels
    ADD CONSTRAINT pk_notification_channels PRIMARY KEY (id);


--
-- Name: notification_people pk_notification_people; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_people
    ADD CONSTRAINT pk_notification_people PRIMARY KEY (organisation_id, product_id, own_id);


--
-- Name: notification_recipients pk_notification_recipients; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_recipients
    ADD CONSTRAINT pk_notification_recipients PRIMARY KEY (notification_id, "position");


--
-- Name: notification_rules pk_notification_rules; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_rules
    ADD CONSTRAINT pk_notification_rules PRIMARY KEY (organisation_id, product_id, event, channel);


--
-- Name: notification_wordings pk_notification_wordings; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_wordings
    ADD CONSTRAINT pk_notification_wordings PRIMARY KEY (id);


--
-- Name: notifications pk_notifications; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notifications
    ADD CONSTRAINT pk_notifications PRIMARY KEY (id);


--
-- Name: organisations pk_organisations; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.organisations
    ADD CONSTRAINT pk_organisations PRIMARY KEY (id);


--
-- Name: outbox pk_outbox; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT pk_outbox PRIMARY KEY (id);


--
-- Name: own_mail_accounts pk_own_mail_accounts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.own_mail_accounts
    ADD CONSTRAINT pk_own_mail_accounts PRIMARY KEY (organisation_id, product_id);


--
-- Name: packs pk_packs; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.packs
    ADD CONSTRAINT pk_packs PRIMARY KEY (id);


--
-- Name: password_links pk_password_links; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT pk_password_links PRIMARY KEY (token_hash);


--
-- Name: payments pk_payments; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT pk_payments PRIMARY KEY (id);


--
-- Name: people pk_people; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.people
    ADD CONSTRAINT pk_people PRIMARY KEY (id);


--
-- Name: products pk_products; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.products
    ADD CONSTRAINT pk_products PRIMARY KEY (id);


--
-- Name: providers pk_providers; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.providers
    ADD CONSTRAINT pk_providers PRIMARY KEY (driver);


--
-- Name: purged_texts pk_purged_texts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.purged_texts
    ADD CONSTRAINT pk_purged_texts PRIMARY KEY (id);


--
-- Name: rate_windows pk_rate_windows; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rate_windows
    ADD CONSTRAINT pk_rate_windows PRIMARY KEY (name);


--
-- Name: receipt_count pk_receipt_count; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.receipt_count
    ADD CONSTRAINT pk_receipt_count PRIMARY KEY (id);


--
-- Name: second_factors pk_second_factors; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.second_factors
    ADD CONSTRAINT pk_second_factors PRIMARY KEY (person_id);


--
-- Name: sender_names pk_sender_names; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sender_names
    ADD CONSTRAINT pk_sender_names PRIMARY KEY (id);


--
-- Name: sender_requests pk_sender_requests; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sender_requests
    ADD CONSTRAINT pk_sender_requests PRIMARY KEY (organisation_id);


--
-- Name: servers pk_servers; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers
    ADD CONSTRAINT pk_servers PRIMARY KEY (id);


--
-- Name: sessions pk_sessions; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT pk_sessions PRIMARY KEY (token_hash);


--
-- Name: settings pk_settings; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.settings
    ADD CONSTRAINT pk_settings PRIMARY KEY (id);


--
-- Name: short_links pk_short_links; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.short_links
    ADD CONSTRAINT pk_short_links PRIMARY KEY (code);


--
-- Name: sms_reports pk_sms_reports; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sms_reports
    ADD CONSTRAINT pk_sms_reports PRIMARY KEY (id);


--
-- Name: submissions pk_submissions; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.submissions
    ADD CONSTRAINT pk_submissions PRIMARY KEY (fingerprint);


--
-- Name: subscriptions pk_subscriptions; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT pk_subscriptions PRIMARY KEY (organisation_id, product_id);


--
-- Name: tallies pk_tallies; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT pk_tallies PRIMARY KEY (name, labels);


--
-- Name: templates pk_templates; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.templates
    ADD CONSTRAINT pk_templates PRIMARY KEY (id);


--
-- Name: text_totals pk_text_totals; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.text_totals
    ADD CONSTRAINT pk_text_totals PRIMARY KEY (day, provider, outcome, organisation_id);


--
-- Name: text_totals_mark pk_text_totals_mark; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.text_totals_mark
    ADD CONSTRAINT pk_text_totals_mark PRIMARY KEY (id);


--
-- Name: text_usage pk_text_usage; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.text_usage
    ADD CONSTRAINT pk_text_usage PRIMARY KEY (organisation_id, day, product_id, company_paid);


--
-- Name: timed_runs pk_timed_runs; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.timed_runs
    ADD CONSTRAINT pk_timed_runs PRIMARY KEY (name);


--
-- Name: unguarded pk_unguarded; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.unguarded
    ADD CONSTRAINT pk_unguarded PRIMARY KEY (id);


--
-- Name: uploads pk_uploads; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT pk_uploads PRIMARY KEY (id);


--
-- Name: webhook_attempts pk_webhook_attempts; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_attempts
    ADD CONSTRAINT pk_webhook_attempts PRIMARY KEY (id);


--
-- Name: webhook_deliveries pk_webhook_deliveries; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT pk_webhook_deliveries PRIMARY KEY (id);


--
-- Name: webhook_endpoints pk_webhook_endpoints; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_endpoints
    ADD CONSTRAINT pk_webhook_endpoints PRIMARY KEY (id);


--
-- Name: appointments uq_appointments_organisation_id_product_id_own_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT uq_appointments_organisation_id_product_id_own_id UNIQUE (organisation_id, product_id, own_id);


--
-- Name: batches uq_batches_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT uq_batches_public_id UNIQUE (public_id);


--
-- Name: blocks uq_blocks_address_channel_organisation_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT uq_blocks_address_channel_organisation_id UNIQUE (address, channel, organisation_id);


--
-- Name: blocks uq_blocks_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT uq_blocks_public_id UNIQUE (public_id);


--
-- Name: deliveries uq_deliveries_notification_id_position_channel; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT uq_deliveries_notification_id_position_channel UNIQUE (notification_id, "position", channel);


--
-- Name: email_recipients uq_email_recipients_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.email_recipients
    ADD CONSTRAINT uq_email_recipients_public_id UNIQUE (public_id);


--
-- Name: emails uq_emails_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.emails
    ADD CONSTRAINT uq_emails_public_id UNIQUE (public_id);


--
-- Name: inbox_items uq_inbox_items_uid; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox_items
    ADD CONSTRAINT uq_inbox_items_uid UNIQUE (uid);


--
-- Name: inboxes uq_inboxes_organisation_id_product_id_own_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inboxes
    ADD CONSTRAINT uq_inboxes_organisation_id_product_id_own_id UNIQUE (organisation_id, product_id, own_id);


--
-- Name: keys uq_keys_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT uq_keys_public_id UNIQUE (public_id);


--
-- Name: keys uq_keys_secret_hash; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT uq_keys_secret_hash UNIQUE (secret_hash);


--
-- Name: mail_reports uq_mail_reports_provider_id_address_outcome; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mail_reports
    ADD CONSTRAINT uq_mail_reports_provider_id_address_outcome UNIQUE (provider_id, address, outcome);


--
-- Name: mailers uq_mailers_name; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.mailers
    ADD CONSTRAINT uq_mailers_name UNIQUE (name);


--
-- Name: members uq_members_organisation_id_email; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.members
    ADD CONSTRAINT uq_members_organisation_id_email UNIQUE (organisation_id, email);


--
-- Name: messages uq_messages_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT uq_messages_public_id UNIQUE (public_id);


--
-- Name: notification_channels uq_notification_channels_organisation_id_product_id_channel; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_channels
    ADD CONSTRAINT uq_notification_channels_organisation_id_product_id_channel UNIQUE (organisation_id, product_id, channel);


--
-- Name: notification_channels uq_notification_channels_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_channels
    ADD CONSTRAINT uq_notification_channels_public_id UNIQUE (public_id);


--
-- Name: notification_wordings uq_notification_wordings_slot; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_wordings
    ADD CONSTRAINT uq_notification_wordings_slot UNIQUE (organisation_id, product_id, event, channel, audience, locale);


--
-- Name: notifications uq_notifications_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notifications
    ADD CONSTRAINT uq_notifications_public_id UNIQUE (public_id);


--
-- Name: organisations uq_organisations_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.organisations
    ADD CONSTRAINT uq_organisations_public_id UNIQUE (public_id);


--
-- Name: outbox uq_outbox_subject_lane; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.outbox
    ADD CONSTRAINT uq_outbox_subject_lane UNIQUE (subject, lane);


--
-- Name: packs uq_packs_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.packs
    ADD CONSTRAINT uq_packs_public_id UNIQUE (public_id);


--
-- Name: payments uq_payments_press; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT uq_payments_press UNIQUE (press);


--
-- Name: payments uq_payments_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT uq_payments_public_id UNIQUE (public_id);


--
-- Name: payments uq_payments_receipt_number; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT uq_payments_receipt_number UNIQUE (receipt_number);


--
-- Name: payments uq_payments_reference; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT uq_payments_reference UNIQUE (reference);


--
-- Name: people uq_people_email; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.people
    ADD CONSTRAINT uq_people_email UNIQUE (email);


--
-- Name: people uq_people_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.people
    ADD CONSTRAINT uq_people_public_id UNIQUE (public_id);


--
-- Name: products uq_products_code; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.products
    ADD CONSTRAINT uq_products_code UNIQUE (code);


--
-- Name: providers uq_providers_role; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.providers
    ADD CONSTRAINT uq_providers_role UNIQUE (role);


--
-- Name: sender_names uq_sender_names_organisation_id_provider_name; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sender_names
    ADD CONSTRAINT uq_sender_names_organisation_id_provider_name UNIQUE (organisation_id, provider, name);


--
-- Name: servers uq_servers_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers
    ADD CONSTRAINT uq_servers_public_id UNIQUE (public_id);


--
-- Name: settings uq_settings_organisation_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.settings
    ADD CONSTRAINT uq_settings_organisation_id_key UNIQUE (organisation_id, key);


--
-- Name: sms_reports uq_sms_reports_provider_id_provider_word_believed; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sms_reports
    ADD CONSTRAINT uq_sms_reports_provider_id_provider_word_believed UNIQUE (provider_id, provider, word, believed);


--
-- Name: sms_reports uq_sms_reports_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sms_reports
    ADD CONSTRAINT uq_sms_reports_public_id UNIQUE (public_id);


--
-- Name: templates uq_templates_code; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.templates
    ADD CONSTRAINT uq_templates_code UNIQUE (code);


--
-- Name: uploads uq_uploads_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT uq_uploads_public_id UNIQUE (public_id);


--
-- Name: webhook_deliveries uq_webhook_deliveries_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT uq_webhook_deliveries_public_id UNIQUE (public_id);


--
-- Name: webhook_endpoints uq_webhook_endpoints_public_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_endpoints
    ADD CONSTRAINT uq_webhook_endpoints_public_id UNIQUE (public_id);


--
-- Name: ix_appointment_changes_appointment_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_appointment_changes_appointment_id ON public.appointment_changes USING btree (appointment_id);


--
-- Name: ix_appointments_look_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_appointments_look_at ON public.appointments USING btree (look_at) WHERE (look_at IS NOT NULL);


--
-- Name: ix_appointments_organisation_id_product_id_starts_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_appointments_organisation_id_product_id_starts_at ON public.appointments USING btree (organisation_id, product_id, starts_at);


--
-- Name: ix_audit_log_subject; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_audit_log_subject ON public.audit_log USING btree (subject);


--
-- Name: ix_batches_organisation_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_organisation_id_id ON public.batches USING btree (organisation_id, id);


--
-- Name: ix_batches_unfinished; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_unfinished ON public.batches USING btree (due_at) WHERE (finished_at IS NULL);


--
-- Name: ix_batches_unsettled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_batches_unsettled ON public.batches USING btree (finished_at) WHERE (settled_at IS NULL);


--
-- Name: ix_block_history_address_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_block_history_address_id ON public.block_history USING btree (address, id);


--
-- Name: ix_deliveries_notification_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries_notification_id_id ON public.deliveries USING btree (notification_id, id);


--
-- Name: ix_deliveries_provider_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries_provider_id ON public.deliveries USING btree (provider_id) WHERE (provider_id IS NOT NULL);


--
-- Name: ix_deliveries_queued; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_deliveries_queued ON public.deliveries USING btree (notification_id, begun, id) WHERE (state = 'queued'::text);


--
-- Name: ix_delivery_attempts_delivery_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_delivery_attempts_delivery_id ON public.delivery_attempts USING btree (delivery_id);


--
-- Name: ix_email_recipients_address; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_email_recipients_address ON public.email_recipients USING btree (address);


--
-- Name: ix_email_recipients_email_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_email_recipients_email_id ON public.email_recipients USING btree (email_id);


--
-- Name: ix_email_recipients_provider_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_email_recipients_provider_id ON public.email_recipients USING btree (provider_id) WHERE (provider_id IS NOT NULL);


--
-- Name: ix_emails_correlation_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_emails_correlation_id ON public.emails USING btree (correlation_id);


--
-- Name: ix_emails_created_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_emails_created_at ON public.emails USING btree (created_at);


--
-- Name: ix_emails_organisation_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_emails_organisation_id_id ON public.emails USING btree (organisation_id, id);


--
-- Name: ix_emails_reference; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_emails_reference ON public.emails USING btree (reference) WHERE (reference IS NOT NULL);


--
-- Name: ix_idempotency_keys_record; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_idempotency_keys_record ON public.idempotency_keys USING btree (record);


--
-- Name: ix_inbox_items_inbox_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_inbox_items_inbox_id_id ON public.inbox_items USING btree (inbox_id, id);


--
-- Name: ix_inbox_items_unread; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_inbox_items_unread ON public.inbox_items USING btree (inbox_id, id) WHERE (read_at IS NULL);


--
-- Name: ix_ledger_organisation_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_ledger_organisation_id_id ON public.ledger USING btree (organisation_id, id);


--
-- Name: ix_mail_events_received_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_mail_events_received_at ON public.mail_events USING btree (received_at);


--
-- Name: ix_members_email; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_members_email ON public.members USING btree (email);


--
-- Name: ix_messages_batch_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_batch_id_id ON public.messages USING btree (batch_id, id) WHERE (batch_id IS NOT NULL);


--
-- Name: ix_messages_codes; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_codes ON public.messages USING btree (server_id, created_at) WHERE (kind = 'code'::text);


--
-- Name: ix_messages_correlation_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_correlation_id ON public.messages USING btree (correlation_id) WHERE (state <> 'queued'::text);


--
-- Name: ix_messages_failed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_failed ON public.messages USING btree (id) WHERE (state = 'failed'::text);


--
-- Name: ix_messages_look_up_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_look_up_at ON public.messages USING btree (look_up_at) WHERE (look_up_at IS NOT NULL);


--
-- Name: ix_messages_organisation_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_organisation_id_id ON public.messages USING btree (organisation_id, id);


--
-- Name: ix_messages_provider_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_provider_id ON public.messages USING btree (provider_id) WHERE (provider_id IS NOT NULL);


--
-- Name: ix_messages_recipient; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_recipient ON public.messages USING btree (recipient) WHERE (state <> 'queued'::text);


--
-- Name: ix_messages_reference; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_reference ON public.messages USING btree (reference) WHERE (reference IS NOT NULL);


--
-- Name: ix_messages_sent; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_sent ON public.messages USING btree (id) WHERE (state = 'sent'::text);


--
-- Name: ix_messages_settled_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_settled_at ON public.messages USING btree (settled_at) WHERE (settled_at IS NOT NULL);


--
-- Name: ix_messages_undelivered; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_undelivered ON public.messages USING btree (id) WHERE (state = 'undelivered'::text);


--
-- Name: ix_messages_unknown; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_messages_unknown ON public.messages USING btree (handed_at) WHERE (state = 'unknown'::text);


--
-- Name: ix_notifications_about_id_organisation_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_notifications_about_id_organisation_id ON public.notifications USING btree (about_id, organisation_id) WHERE (about_id IS NOT NULL);


--
-- Name: ix_notifications_correlation_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_notifications_correlation_id ON public.notifications USING btree (correlation_id);


--
-- Name: ix_notifications_organisation_id_product_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_notifications_organisation_id_product_id_id ON public.notifications USING btree (organisation_id, product_id, id);


--
-- Name: ix_notifications_reference_organisation_id_product_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_notifications_reference_organisation_id_product_id ON public.notifications USING btree (reference, organisation_id, product_id) WHERE (reference IS NOT NULL);


--
-- Name: ix_outbox_claimed; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_outbox_claimed ON public.outbox USING btree (lane) WHERE (claim_token IS NOT NULL);


--
-- Name: ix_outbox_lane_run_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_outbox_lane_run_at ON public.outbox USING btree (lane, run_at);


--
-- Name: ix_outbox_waiting; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_outbox_waiting ON public.outbox USING btree (lane, priority, group_id, run_at, id) WHERE (claim_token IS NULL);


--
-- Name: ix_password_links_person_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_password_links_person_id ON public.password_links USING btree (person_id);


--
-- Name: ix_payments_ask_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_payments_ask_at ON public.payments USING btree (ask_at) WHERE (ask_at IS NOT NULL);


--
-- Name: ix_payments_for_staff; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_payments_for_staff ON public.payments USING btree (id) WHERE (((state = 'open'::text) AND (gateway = 'manual'::text)) OR ((state = ANY (ARRAY['held'::text, 'reversed'::text])) AND (resolved_at IS NULL)));


--
-- Name: ix_payments_organisation_id_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_payments_organisation_id_id ON public.payments USING btree (organisation_id, id);


--
-- Name: ix_sessions_person_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_sessions_person_id ON public.sessions USING btree (person_id);


--
-- Name: ix_settings_key; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX ix_settings_key ON public.settings USING btree (key) WHERE (organisation_id IS NULL);


--
-- Name: ix_sms_reports_unmatched; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_sms_reports_unmatched ON public.sms_reports USING btree (id) WHERE (message IS NULL);


--
-- Name: ix_subscriptions_product_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_subscriptions_product_id ON public.subscriptions USING btree (product_id);


--
-- Name: ix_webhook_attempts_delivery_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_webhook_attempts_delivery_id ON public.webhook_attempts USING btree (delivery_id);


--
-- Name: ix_webhook_deliveries_endpoint_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_webhook_deliveries_endpoint_id ON public.webhook_deliveries USING btree (endpoint_id);


--
-- Name: ix_webhook_endpoints_server_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_webhook_endpoints_server_id ON public.webhook_endpoints USING btree (server_id);


--
-- Name: uq_blocks_for_everyone; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_blocks_for_everyone ON public.blocks USING btree (address, channel) WHERE (organisation_id IS NULL);


--
-- Name: uq_ledger_once_for_a_payment; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_ledger_once_for_a_payment ON public.ledger USING btree (payment) WHERE (payment IS NOT NULL);


--
-- Name: uq_ledger_once_for_a_text; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_ledger_once_for_a_text ON public.ledger USING btree (message, kind);


--
-- Name: uq_messages_one_successor; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_messages_one_successor ON public.messages USING btree (resend_of) WHERE (resend_of IS NOT NULL);


--
-- Name: uq_sender_names_one_for_a_client; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_sender_names_one_for_a_client ON public.sender_names USING btree (provider, organisation_id) WHERE (state = 'registered'::text);


--
-- Name: uq_sender_names_one_for_the_company; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_sender_names_one_for_the_company ON public.sender_names USING btree (provider) WHERE ((state = 'registered'::text) AND (organisation_id IS NULL));


--
-- Name: audit_log audit_log_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER audit_log_kept BEFORE DELETE ON public.audit_log FOR EACH ROW WHEN ((1 = 1)) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: audit_log audit_log_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER audit_log_not_emptied BEFORE TRUNCATE ON public.audit_log FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: audit_log audit_log_unedited; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER audit_log_unedited BEFORE UPDATE ON public.audit_log FOR EACH ROW WHEN ((1 = 1)) EXECUTE FUNCTION public.refuse('a line cannot be edited');


--
-- Name: block_history block_history_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER block_history_kept BEFORE DELETE ON public.block_history FOR EACH ROW WHEN ((1 = 1)) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: block_history block_history_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER block_history_not_emptied BEFORE TRUNCATE ON public.block_history FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: block_history block_history_unedited; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER block_history_unedited BEFORE UPDATE ON public.block_history FOR EACH ROW WHEN (((old.at IS DISTINCT FROM new.at) OR (old.actor IS DISTINCT FROM new.actor) OR (old.action IS DISTINCT FROM new.action) OR (old.channel IS DISTINCT FROM new.channel) OR (old.organisation_id IS DISTINCT FROM new.organisation_id) OR (old.cause IS DISTINCT FROM new.cause) OR (old.reason IS DISTINCT FROM new.reason) OR (old.email IS DISTINCT FROM new.email) OR (NOT ((new.detail IS NULL) AND ((new.address = ''::text) OR (new.address = old.address)) AND public.unguarded())))) EXECUTE FUNCTION public.refuse('a line cannot be edited');


--
-- Name: deliveries deliveries_states; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER deliveries_states BEFORE UPDATE OF state ON public.deliveries FOR EACH ROW WHEN (((old.state <> new.state) AND (NOT ((old.state = 'queued'::text) OR ((old.state = 'sent'::text) AND (new.state = ANY (ARRAY['delivered'::text, 'undelivered'::text, 'failed'::text]))) OR ((old.state = 'unknown'::text) AND (new.state = ANY (ARRAY['sent'::text, 'delivered'::text, 'undelivered'::text, 'failed'::text]))) OR ((old.state = 'failed'::text) AND (new.state = 'queued'::text)))))) EXECUTE FUNCTION public.refuse('a delivery that may have left cannot wait again, and an outcome is final');


--
-- Name: email_recipients email_recipients_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER email_recipients_kept BEFORE DELETE ON public.email_recipients FOR EACH ROW WHEN ((NOT public.unguarded())) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: email_recipients email_recipients_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER email_recipients_not_emptied BEFORE TRUNCATE ON public.email_recipients FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: email_recipients email_recipients_person_fixed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER email_recipients_person_fixed BEFORE UPDATE OF address, name ON public.email_recipients FOR EACH ROW WHEN ((((old.address IS DISTINCT FROM new.address) OR (old.name IS DISTINCT FROM new.name)) AND (NOT ((new.address = ''::text) AND (new.name IS NULL))))) EXECUTE FUNCTION public.refuse('the person cannot change');


--
-- Name: email_recipients email_recipients_record_fixed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER email_recipients_record_fixed BEFORE UPDATE OF public_id, email_id ON public.email_recipients FOR EACH ROW WHEN ((((old.public_id IS DISTINCT FROM new.public_id) OR (old.email_id IS DISTINCT FROM new.email_id)) AND (NOT (1 = 0)))) EXECUTE FUNCTION public.refuse('the record cannot change');


--
-- Name: email_recipients email_recipients_states; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER email_recipients_states BEFORE UPDATE OF state ON public.email_recipients FOR EACH ROW WHEN (((old.state <> new.state) AND (NOT (((old.state = 'queued'::text) AND (new.state = ANY (ARRAY['sent'::text, 'failed'::text, 'unknown'::text, 'blocked'::text]))) OR ((old.state = 'unknown'::text) AND (new.state = ANY (ARRAY['sent'::text, 'bounced'::text, 'complained'::text]))) OR ((old.state = 'sent'::text) AND (new.state = ANY (ARRAY['bounced'::text, 'complained'::text]))))))) EXECUTE FUNCTION public.refuse('a state cannot step back, and an outcome is final');


--
-- Name: emails emails_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER emails_kept BEFORE DELETE ON public.emails FOR EACH ROW WHEN ((NOT public.unguarded())) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: emails emails_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER emails_not_emptied BEFORE TRUNCATE ON public.emails FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: emails emails_sender_fixed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER emails_sender_fixed BEFORE UPDATE OF public_id, organisation_id, server_id, product_id, kind, from_name, from_address ON public.emails FOR EACH ROW WHEN ((((old.public_id IS DISTINCT FROM new.public_id) OR (old.organisation_id IS DISTINCT FROM new.organisation_id) OR (old.server_id IS DISTINCT FROM new.server_id) OR (old.product_id IS DISTINCT FROM new.product_id) OR (old.kind IS DISTINCT FROM new.kind) OR (old.from_name IS DISTINCT FROM new.from_name) OR (old.from_address IS DISTINCT FROM new.from_address)) AND (NOT (1 = 0)))) EXECUTE FUNCTION public.refuse('the sender cannot change');


--
-- Name: emails emails_words_fixed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER emails_words_fixed BEFORE UPDATE OF subject, html, text, reply_to ON public.emails FOR EACH ROW WHEN ((((old.subject IS DISTINCT FROM new.subject) OR (old.html IS DISTINCT FROM new.html) OR (old.text IS DISTINCT FROM new.text) OR (old.reply_to IS DISTINCT FROM new.reply_to)) AND (NOT ((new.erased_at IS NOT NULL) AND (new.subject = ''::text) AND (new.html = ''::text) AND (new.text = ''::text) AND (new.reply_to IS NULL))))) EXECUTE FUNCTION public.refuse('the words cannot change');


--
-- Name: ledger ledger_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_kept BEFORE DELETE ON public.ledger FOR EACH ROW WHEN ((1 = 1)) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: ledger ledger_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_not_emptied BEFORE TRUNCATE ON public.ledger FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: ledger ledger_unedited; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER ledger_unedited BEFORE UPDATE ON public.ledger FOR EACH ROW WHEN ((1 = 1)) EXECUTE FUNCTION public.refuse('a line cannot be edited');


--
-- Name: messages messages_fixed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER messages_fixed BEFORE UPDATE OF public_id, organisation_id, server_id, product_id, batch_id, kind, resend_of, segments, month, paid_from, recipient, text ON public.messages FOR EACH ROW WHEN (((old.public_id IS DISTINCT FROM new.public_id) OR (old.organisation_id IS DISTINCT FROM new.organisation_id) OR (old.server_id IS DISTINCT FROM new.server_id) OR (old.product_id IS DISTINCT FROM new.product_id) OR (old.batch_id IS DISTINCT FROM new.batch_id) OR (old.kind IS DISTINCT FROM new.kind) OR (old.resend_of IS DISTINCT FROM new.resend_of) OR (old.segments IS DISTINCT FROM new.segments) OR (old.month IS DISTINCT FROM new.month) OR (old.paid_from IS DISTINCT FROM new.paid_from) OR (((old.recipient IS DISTINCT FROM new.recipient) OR (old.text IS DISTINCT FROM new.text)) AND (NOT ((new.recipient = ''::text) AND (new.text = ''::text) AND public.unguarded()))))) EXECUTE FUNCTION public.refuse('the words, recipient and charge of a text cannot change');


--
-- Name: messages messages_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER messages_kept BEFORE DELETE ON public.messages FOR EACH ROW WHEN ((NOT public.unguarded())) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: messages messages_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER messages_not_emptied BEFORE TRUNCATE ON public.messages FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: messages messages_states; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER messages_states BEFORE UPDATE OF state, reason ON public.messages FOR EACH ROW WHEN ((((old.state <> new.state) AND (NOT (((old.state = 'queued'::text) AND (new.state = ANY (ARRAY['sent'::text, 'failed'::text, 'unknown'::text]))) OR ((old.state = 'sent'::text) AND (new.state = ANY (ARRAY['delivered'::text, 'undelivered'::text, 'failed'::text]))) OR ((old.state = 'unknown'::text) AND (new.state = ANY (ARRAY['sent'::text, 'delivered'::text, 'undelivered'::text, 'failed'::text])))))) OR ((old.state = ANY (ARRAY['delivered'::text, 'undelivered'::text, 'failed'::text])) AND (old.reason IS DISTINCT FROM new.reason)))) EXECUTE FUNCTION public.refuse('a state cannot step back, and an outcome is final');


--
-- Name: payments payments_fixed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER payments_fixed BEFORE UPDATE ON public.payments FOR EACH ROW WHEN (((old.public_id IS DISTINCT FROM new.public_id) OR (old.reference IS DISTINCT FROM new.reference) OR (old.organisation_id IS DISTINCT FROM new.organisation_id) OR (old.gateway IS DISTINCT FROM new.gateway) OR (old.credits IS DISTINCT FROM new.credits) OR (old.price IS DISTINCT FROM new.price) OR (old.currency IS DISTINCT FROM new.currency))) EXECUTE FUNCTION public.refuse('the terms of a payment cannot change');


--
-- Name: payments payments_kept; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER payments_kept BEFORE DELETE ON public.payments FOR EACH ROW WHEN ((1 = 1)) EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: payments payments_not_emptied; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER payments_not_emptied BEFORE TRUNCATE ON public.payments FOR EACH STATEMENT EXECUTE FUNCTION public.refuse('a record cannot be deleted');


--
-- Name: payments payments_receipt; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER payments_receipt BEFORE UPDATE ON public.payments FOR EACH ROW WHEN (((old.receipt_number IS NOT NULL) AND ((old.receipt_number IS DISTINCT FROM new.receipt_number) OR (old.paid_at IS DISTINCT FROM new.paid_at) OR (old.paid_amount IS DISTINCT FROM new.paid_amount) OR (old.seller IS DISTINCT FROM new.seller) OR (old.sold_to IS DISTINCT FROM new.sold_to)))) EXECUTE FUNCTION public.refuse('a receipt cannot change');


--
-- Name: payments payments_reversed; Type: TRIGGER; Schema: public; Owner: -
--

CREATE TRIGGER payments_reversed BEFORE UPDATE ON public.payments FOR EACH ROW WHEN (((old.state = 'reversed'::text) AND (new.state <> 'reversed'::text))) EXECUTE FUNCTION public.refuse('a reversal is final');


--
-- Name: allowance_use fk_allowance_use_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.allowance_use
    ADD CONSTRAINT fk_allowance_use_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: allowance_use fk_allowance_use_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.allowance_use
    ADD CONSTRAINT fk_allowance_use_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: appointment_attendees fk_appointment_attendees_appointment_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_attendees
    ADD CONSTRAINT fk_appointment_attendees_appointment_id FOREIGN KEY (appointment_id) REFERENCES public.appointments(id);


--
-- Name: appointment_changes fk_appointment_changes_appointment_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_changes
    ADD CONSTRAINT fk_appointment_changes_appointment_id FOREIGN KEY (appointment_id) REFERENCES public.appointments(id);


--
-- Name: appointment_reminders fk_appointment_reminders_appointment_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_reminders
    ADD CONSTRAINT fk_appointment_reminders_appointment_id FOREIGN KEY (appointment_id) REFERENCES public.appointments(id);


--
-- Name: appointment_rules_planned fk_appointment_rules_planned_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointment_rules_planned
    ADD CONSTRAINT fk_appointment_rules_planned_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: appointments fk_appointments_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT fk_appointments_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: appointments fk_appointments_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.appointments
    ADD CONSTRAINT fk_appointments_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: balances fk_balances_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.balances
    ADD CONSTRAINT fk_balances_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: batches fk_batches_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT fk_batches_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: batches fk_batches_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT fk_batches_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: batches fk_batches_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.batches
    ADD CONSTRAINT fk_batches_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: block_history fk_block_history_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.block_history
    ADD CONSTRAINT fk_block_history_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: blocks fk_blocks_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.blocks
    ADD CONSTRAINT fk_blocks_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: credit_notices fk_credit_notices_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.credit_notices
    ADD CONSTRAINT fk_credit_notices_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: deliveries fk_deliveries_notification_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT fk_deliveries_notification_id FOREIGN KEY (notification_id, "position") REFERENCES public.notification_recipients(notification_id, "position");


--
-- Name: delivery_attempts fk_delivery_attempts_delivery_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.delivery_attempts
    ADD CONSTRAINT fk_delivery_attempts_delivery_id FOREIGN KEY (delivery_id) REFERENCES public.deliveries(id);


--
-- Name: email_recipients fk_email_recipients_email_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.email_recipients
    ADD CONSTRAINT fk_email_recipients_email_id FOREIGN KEY (email_id) REFERENCES public.emails(id);


--
-- Name: email_usage fk_email_usage_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.email_usage
    ADD CONSTRAINT fk_email_usage_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: emails fk_emails_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.emails
    ADD CONSTRAINT fk_emails_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: emails fk_emails_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.emails
    ADD CONSTRAINT fk_emails_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: emails fk_emails_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.emails
    ADD CONSTRAINT fk_emails_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: idempotency_keys fk_idempotency_keys_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT fk_idempotency_keys_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: idempotency_keys fk_idempotency_keys_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.idempotency_keys
    ADD CONSTRAINT fk_idempotency_keys_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: inbox_items fk_inbox_items_inbox_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox_items
    ADD CONSTRAINT fk_inbox_items_inbox_id FOREIGN KEY (inbox_id) REFERENCES public.inboxes(id);


--
-- Name: inboxes fk_inboxes_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inboxes
    ADD CONSTRAINT fk_inboxes_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: keys fk_keys_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.keys
    ADD CONSTRAINT fk_keys_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: ledger fk_ledger_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.ledger
    ADD CONSTRAINT fk_ledger_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: members fk_members_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.members
    ADD CONSTRAINT fk_members_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: messages fk_messages_batch_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_batch_id FOREIGN KEY (batch_id) REFERENCES public.batches(id);


--
-- Name: messages fk_messages_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: messages fk_messages_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: messages fk_messages_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.messages
    ADD CONSTRAINT fk_messages_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: monthly_counts fk_monthly_counts_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.monthly_counts
    ADD CONSTRAINT fk_monthly_counts_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: notification_channels fk_notification_channels_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_channels
    ADD CONSTRAINT fk_notification_channels_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: notification_people fk_notification_people_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_people
    ADD CONSTRAINT fk_notification_people_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: notification_recipients fk_notification_recipients_notification_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_recipients
    ADD CONSTRAINT fk_notification_recipients_notification_id FOREIGN KEY (notification_id) REFERENCES public.notifications(id);


--
-- Name: notification_rules fk_notification_rules_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notification_rules
    ADD CONSTRAINT fk_notification_rules_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: notifications fk_notifications_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notifications
    ADD CONSTRAINT fk_notifications_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: notifications fk_notifications_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notifications
    ADD CONSTRAINT fk_notifications_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- Name: own_mail_accounts fk_own_mail_accounts_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.own_mail_accounts
    ADD CONSTRAINT fk_own_mail_accounts_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: password_links fk_password_links_person_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.password_links
    ADD CONSTRAINT fk_password_links_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);


--
-- Name: payments fk_payments_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.payments
    ADD CONSTRAINT fk_payments_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: purged_texts fk_purged_texts_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.purged_texts
    ADD CONSTRAINT fk_purged_texts_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: second_factors fk_second_factors_person_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.second_factors
    ADD CONSTRAINT fk_second_factors_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);


--
-- Name: sender_names fk_sender_names_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sender_names
    ADD CONSTRAINT fk_sender_names_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: sender_requests fk_sender_requests_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sender_requests
    ADD CONSTRAINT fk_sender_requests_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: servers fk_servers_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers
    ADD CONSTRAINT fk_servers_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: servers fk_servers_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.servers
    ADD CONSTRAINT fk_servers_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: sessions fk_sessions_person_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT fk_sessions_person_id FOREIGN KEY (person_id) REFERENCES public.people(id);


--
-- Name: settings fk_settings_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.settings
    ADD CONSTRAINT fk_settings_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: short_links fk_short_links_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.short_links
    ADD CONSTRAINT fk_short_links_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: subscriptions fk_subscriptions_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT fk_subscriptions_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: subscriptions fk_subscriptions_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.subscriptions
    ADD CONSTRAINT fk_subscriptions_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: text_usage fk_text_usage_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.text_usage
    ADD CONSTRAINT fk_text_usage_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: uploads fk_uploads_organisation_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT fk_uploads_organisation_id FOREIGN KEY (organisation_id) REFERENCES public.organisations(id);


--
-- Name: uploads fk_uploads_product_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT fk_uploads_product_id FOREIGN KEY (product_id) REFERENCES public.products(id);


--
-- Name: webhook_attempts fk_webhook_attempts_delivery_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_attempts
    ADD CONSTRAINT fk_webhook_attempts_delivery_id FOREIGN KEY (delivery_id) REFERENCES public.webhook_deliveries(id);


--
-- Name: webhook_deliveries fk_webhook_deliveries_endpoint_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_deliveries
    ADD CONSTRAINT fk_webhook_deliveries_endpoint_id FOREIGN KEY (endpoint_id) REFERENCES public.webhook_endpoints(id);


--
-- Name: webhook_endpoints fk_webhook_endpoints_server_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.webhook_endpoints
    ADD CONSTRAINT fk_webhook_endpoints_server_id FOREIGN KEY (server_id) REFERENCES public.servers(id);


--
-- PostgreSQL database dump complete
--


