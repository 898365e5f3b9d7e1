BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0012');
CREATE TABLE alerts (
	trouble TEXT NOT NULL, 
	seen_at DATETIME NOT NULL, 
	CONSTRAINT pk_alerts PRIMARY KEY (trouble)
);
CREATE TABLE allowance_use (
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	month TEXT NOT NULL, 
	credits INTEGER NOT NULL, 
	CONSTRAINT pk_allowance_use PRIMARY KEY (organisation_id, product_id, month), 
	CONSTRAINT ck_allowance_use_never_negative CHECK (credits >= 0), 
	CONSTRAINT fk_allowance_use_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_allowance_use_product_id FOREIGN KEY(product_id) REFERENCES products (id)
);
CREATE TABLE appointment_attendees (
	appointment_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	own_id TEXT, 
	name TEXT, 
	email TEXT, 
	phone TEXT, 
	sealed_slack TEXT, 
	locale TEXT, 
	timezone TEXT, 
	own_values JSON NOT NULL, 
	via JSON, 
	CONSTRAINT pk_appointment_attendees PRIMARY KEY (appointment_id, position), 
	CONSTRAINT fk_appointment_attendees_appointment_id FOREIGN KEY(appointment_id) REFERENCES appointments (id)
);
INSERT INTO "appointment_attendees" VALUES(1,0,NULL,NULL,'patient0@example.com','+233244100050',NULL,NULL,NULL,'{}',NULL);
INSERT INTO "appointment_attendees" VALUES(2,0,NULL,NULL,'patient1@example.com','+233244100051',NULL,NULL,NULL,'{}',NULL);
CREATE TABLE appointment_changes (
	id INTEGER NOT NULL, 
	appointment_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	status TEXT NOT NULL, 
	starts_at DATETIME NOT NULL, 
	ends_at DATETIME, 
	notification TEXT, 
	CONSTRAINT pk_appointment_changes PRIMARY KEY (id), 
	CONSTRAINT fk_appointment_changes_appointment_id FOREIGN KEY(appointment_id) REFERENCES appointments (id)
);
INSERT INTO "appointment_changes" VALUES(1,1,'2026-12-29 23:18:25.840519','confirmed','2026-12-30 23:18:25.000000',NULL,'ntf_1a2c4190d3994b2f5b7c3d9f9ecb0587f3a');
INSERT INTO "appointment_changes" VALUES(2,2,'2026-12-29 23:18:26.248358','confirmed','2027-01-05 23:18:25.000000',NULL,'ntf_1a2c4190ecf288ef46619daabf47563a742');
CREATE TABLE appointment_reminders (
	appointment_id INTEGER NOT NULL, 
	fingerprint TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	minutes INTEGER NOT NULL, 
	queued_at DATETIME NOT NULL, 
	notification TEXT NOT NULL, 
	CONSTRAINT pk_appointment_reminders PRIMARY KEY (appointment_id, fingerprint, channel, minutes), 
	CONSTRAINT fk_appointment_reminders_appointment_id FOREIGN KEY(appointment_id) REFERENCES appointments (id)
);
CREATE TABLE appointment_rules_planned (
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT pk_appointment_rules_planned PRIMARY KEY (organisation_id, product_id, channel), 
	CONSTRAINT fk_appointment_rules_planned_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "appointment_rules_planned" VALUES(1,1,'email','2026-12-29 23:18:25.824609');
INSERT INTO "appointment_rules_planned" VALUES(1,1,'sms','2026-12-29 23:18:25.803667');
CREATE TABLE appointments (
	id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	own_id TEXT NOT NULL, 
	server_id INTEGER NOT NULL, 
	version INTEGER, 
	status TEXT NOT NULL, 
	starts_at DATETIME NOT NULL, 
	ends_at DATETIME, 
	timezone TEXT, 
	shared_values JSON NOT NULL, 
	booked_at DATETIME NOT NULL, 
	moved_at DATETIME, 
	moves INTEGER NOT NULL, 
	confirmed_for TEXT, 
	marked_reminded BOOLEAN, 
	look_at DATETIME, 
	CONSTRAINT pk_appointments PRIMARY KEY (id), 
	CONSTRAINT uq_appointments_organisation_id_product_id_own_id UNIQUE (organisation_id, product_id, own_id), 
	CONSTRAINT ck_appointments_ends_at CHECK (ends_at >= starts_at), 
	CONSTRAINT fk_appointments_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_appointments_server_id FOREIGN KEY(server_id) REFERENCES servers (id)
);
INSERT INTO "appointments" VALUES(1,1,1,'visit-0',1,NULL,'confirmed','2026-12-30 23:18:25.000000',NULL,NULL,'{}','2026-12-29 23:18:25.840519',NULL,0,'20261230T231825Z',NULL,'2026-12-30 22:18:25');
INSERT INTO "appointments" VALUES(2,1,1,'visit-1',1,NULL,'confirmed','2027-01-05 23:18:25.000000',NULL,NULL,'{}','2026-12-29 23:18:26.248358',NULL,0,'20270105T231825Z',NULL,'2027-01-05 22:18:25');
CREATE TABLE audit_log (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	"before" JSON, 
	"after" JSON, 
	CONSTRAINT pk_audit_log PRIMARY KEY (id)
);
INSERT INTO "audit_log" VALUES(1,'2026-12-29 23:18:24.040178','command:operator','provider.connected','twilio',NULL,'{"per_second": 50, "in_flight": 2, "group_size": 1, "role": "sending", "credentials_set": ["account_sid", "auth_token"]}');
INSERT INTO "audit_log" VALUES(2,'2026-12-29 23:18:24.059817','command:operator','sender.entered','service','{"state": null}','{"provider": "twilio", "name": "Acme", "state": "registered", "reason": null}');
INSERT INTO "audit_log" VALUES(3,'2026-12-29 23:18:24.070933','command:operator','provider.connected','sailup',NULL,'{"per_second": 30, "in_flight": 4, "group_size": 1, "role": null, "credentials_set": ["api_key", "webhook_secret"]}');
INSERT INTO "audit_log" VALUES(4,'2026-12-29 23:18:24.080581','command:operator','sender.entered','service','{"state": null}','{"provider": "sailup", "name": "Acme", "state": "registered", "reason": null}');
INSERT INTO "audit_log" VALUES(5,'2026-12-29 23:18:24.091782','command:operator','provider.role','sailup','{"role": null}','{"role": "standby"}');
INSERT INTO "audit_log" VALUES(6,'2026-12-29 23:18:24.103446','command:operator','mailer.connected','first',NULL,'{"driver": "smtp", "per_second": null, "in_flight": 1, "monthly_quota": 500, "month_starts_on": 5, "settings_set": ["host", "password", "port", "security", "username"]}');
INSERT INTO "audit_log" VALUES(7,'2026-12-29 23:18:24.117787','command:operator','mailer.connected','second',NULL,'{"driver": "resend", "per_second": 40, "in_flight": 1, "monthly_quota": null, "month_starts_on": 1, "settings_set": ["api_key", "base_url", "webhook_secret"]}');
INSERT INTO "audit_log" VALUES(8,'2026-12-29 23:18:24.129455','command:operator','gateway.connected','paystack',NULL,'{"credentials_set": ["secret_key"]}');
INSERT INTO "audit_log" VALUES(9,'2026-12-29 23:18:24.145636','command:operator','product.added','school',NULL,'{"name": "School", "domain": "school.example", "code": "school"}');
INSERT INTO "audit_log" VALUES(10,'2026-12-29 23:18:24.163430','command:operator','organisation.added','org_1a2c41906a01adca4193fc50fe00ec11d98',NULL,'{"name": "Odumase Hill School", "country": "GH", "timezone": "UTC"}');
INSERT INTO "audit_log" VALUES(11,'2026-12-29 23:18:24.178264','command:operator','subscription.set','org_1a2c41906a01adca4193fc50fe00ec11d98',NULL,'{"product": "school", "texts_a_month": 0, "hosts": ["odumase.school.example"]}');
INSERT INTO "audit_log" VALUES(12,'2026-12-29 23:18:24.189148','command:operator','server.added','srv_1a2c41906bc1c426a87b2ff92bfad2c8851',NULL,'{"name": "A server", "of": "school"}');
INSERT INTO "audit_log" VALUES(13,'2026-12-29 23:18:24.189573','command:operator','key.issued','srv_1a2c41906bc1c426a87b2ff92bfad2c8851',NULL,'{"key": "key_1a2c41906bd70381528b2df5901406a48af", "scopes": ["notify", "organisations"]}');
INSERT INTO "audit_log" VALUES(14,'2026-12-29 23:18:24.206113','command:operator','server.finished_text','srv_1a2c41906bc1c426a87b2ff92bfad2c8851','{"finished_text": false}','{"finished_text": true}');
INSERT INTO "audit_log" VALUES(15,'2026-12-29 23:18:24.214916','command:operator','organisation.added','org_1a2c41906d5b3d01a508ccf0da9f0f402e3',NULL,'{"name": "Adenta Clinic", "country": "GH", "timezone": "UTC"}');
INSERT INTO "audit_log" VALUES(16,'2026-12-29 23:18:24.221744','command:operator','subscription.set','org_1a2c41906d5b3d01a508ccf0da9f0f402e3',NULL,'{"product": "school", "texts_a_month": 0, "hosts": ["odumase.school.example"]}');
INSERT INTO "audit_log" VALUES(17,'2026-12-29 23:18:24.227197','command:operator','server.added','srv_1a2c41906e2d3b19818048c9332a4acb348',NULL,'{"name": "A server", "of": "school"}');
INSERT INTO "audit_log" VALUES(18,'2026-12-29 23:18:24.227523','command:operator','key.issued','srv_1a2c41906e2d3b19818048c9332a4acb348',NULL,'{"key": "key_1a2c41906e32b6b31c4369b6e1dfdd52b25", "scopes": ["notify", "organisations"]}');
INSERT INTO "audit_log" VALUES(19,'2026-12-29 23:18:24.234419','command:operator','server.finished_text','srv_1a2c41906e2d3b19818048c9332a4acb348','{"finished_text": false}','{"finished_text": true}');
INSERT INTO "audit_log" VALUES(20,'2026-12-29 23:18:24.242049','command:operator','organisation.added','org_1a2c41906f16550344f213bdbc4e7566c31',NULL,'{"name": "Osu Books", "country": "GH", "timezone": "UTC"}');
INSERT INTO "audit_log" VALUES(21,'2026-12-29 23:18:24.248143','command:operator','subscription.set','org_1a2c41906f16550344f213bdbc4e7566c31',NULL,'{"product": "school", "texts_a_month": 0, "hosts": ["odumase.school.example"]}');
INSERT INTO "audit_log" VALUES(22,'2026-12-29 23:18:24.253487','command:operator','server.added','srv_1a2c41906fc4b37bd96f8a9091a3e960d55',NULL,'{"name": "A server", "of": "school"}');
INSERT INTO "audit_log" VALUES(23,'2026-12-29 23:18:24.253834','command:operator','key.issued','srv_1a2c41906fc4b37bd96f8a9091a3e960d55',NULL,'{"key": "key_1a2c41906fd71e73c027425ed014cdb6bd2", "scopes": ["notify", "organisations"]}');
INSERT INTO "audit_log" VALUES(24,'2026-12-29 23:18:24.261343','command:operator','server.finished_text','srv_1a2c41906fc4b37bd96f8a9091a3e960d55','{"finished_text": false}','{"finished_text": true}');
INSERT INTO "audit_log" VALUES(25,'2026-12-29 23:18:24.267465','command:operator','server.added','srv_1a2c419070adc68a44952abd62abd82c831',NULL,'{"name": "A server", "of": "school"}');
INSERT INTO "audit_log" VALUES(26,'2026-12-29 23:18:24.267830','command:operator','key.issued','srv_1a2c419070adc68a44952abd62abd82c831',NULL,'{"key": "key_1a2c419070b28dd37b580a9eac351536cb1", "scopes": ["notify", "organisations"]}');
INSERT INTO "audit_log" VALUES(27,'2026-12-29 23:18:24.275686','command:operator','server.finished_text','srv_1a2c419070adc68a44952abd62abd82c831','{"finished_text": false}','{"finished_text": true}');
INSERT INTO "audit_log" VALUES(28,'2026-12-29 23:18:24.289583','srv_1a2c419070adc68a44952abd62abd82c831','webhook.added','srv_1a2c419070adc68a44952abd62abd82c831',NULL,'{"webhook": "whk_1a2c419071e96ab4dc7898b162edbc1add4", "events": ["message.changed"]}');
INSERT INTO "audit_log" VALUES(29,'2026-12-29 23:18:24.308541','srv_1a2c41906bc1c426a87b2ff92bfad2c8851','channel_account.set','org_1a2c41906a01adca4193fc50fe00ec11d98',NULL,'{"product": "school", "channel": "slack", "settings_set": ["url"]}');
INSERT INTO "audit_log" VALUES(30,'2026-12-29 23:18:24.322515','srv_1a2c41906bc1c426a87b2ff92bfad2c8851','channel_account.set','org_1a2c41906a01adca4193fc50fe00ec11d98',NULL,'{"product": "school", "channel": "whatsapp", "settings_set": ["access_token", "app_secret", "base_url", "phone_number_id", "verify_token"]}');
INSERT INTO "audit_log" VALUES(31,'2026-12-29 23:18:24.336764','command:operator','mail_account.set','org_1a2c41906d5b3d01a508ccf0da9f0f402e3',NULL,'{"active": true, "from_address": "office@clinic.example", "settings_set": ["host", "password", "port", "security", "username"]}');
INSERT INTO "audit_log" VALUES(32,'2026-12-29 23:18:24.349657','srv_1a2c41906fc4b37bd96f8a9091a3e960d55','mail_account.set','org_1a2c41906f16550344f213bdbc4e7566c31',NULL,'{"active": true, "from_address": "orders@shop.example", "settings_set": ["host", "password", "port", "security", "username"]}');
INSERT INTO "audit_log" VALUES(33,'2026-12-29 23:18:24.377421','command:operator','setting.set','org_1a2c41906a01adca4193fc50fe00ec11d98','{"notify.short_links": false}','{"notify.short_links": true}');
INSERT INTO "audit_log" VALUES(34,'2026-12-29 23:18:24.553824','command:operator','staff.added','admin@example.com',NULL,'{"role": "admin"}');
INSERT INTO "audit_log" VALUES(35,'2026-12-29 23:18:24.559993','command:operator','setting.set','service','{"notify.charge_texts": false}','{"notify.charge_texts": true}');
INSERT INTO "audit_log" VALUES(36,'2026-12-29 23:18:24.569086','command:operator','credit.adjusted','org_1a2c41906a01adca4193fc50fe00ec11d98','{"credit": 0}','{"credit": 50, "reason": "correction", "note": "For a test"}');
INSERT INTO "audit_log" VALUES(37,'2026-12-29 23:18:24.576314','command:operator','pack.added','pak_1a2c4190840c46c3a41adc0c0b63f23ceed',NULL,'{"credits": 1000, "price": 5000, "currency": "GHS"}');
INSERT INTO "audit_log" VALUES(38,'2026-12-29 23:18:24.583185','command:operator','setting.set','service','{"billing.seller": null}','{"billing.seller": "Acme Ltd\n1 High Street, Accra"}');
INSERT INTO "audit_log" VALUES(39,'2026-12-29 23:18:24.597753','command:operator','member.set','org_1a2c41906a01adca4193fc50fe00ec11d98',NULL,'{"email": "billing@school.example", "role": "billing"}');
INSERT INTO "audit_log" VALUES(40,'2026-12-29 23:18:24.897631','member:billing@school.example','password.chosen','billing@school.example',NULL,NULL);
INSERT INTO "audit_log" VALUES(41,'2026-12-29 23:18:25.032867','member:billing@school.example','payment.started','pay_1a2c4190a079104cd57725532ac5eff3a9d',NULL,'{"reference": "PAY-KV87Q-X9RV9", "gateway": "paystack", "credits": 1000, "price": 5000, "currency": "GHS"}');
INSERT INTO "audit_log" VALUES(42,'2026-12-29 23:18:25.171779','paystack','payment.paid','pay_1a2c4190a079104cd57725532ac5eff3a9d','{"state": "open"}','{"state": "paid"}');
INSERT INTO "audit_log" VALUES(43,'2026-12-29 23:18:25.813978','srv_1a2c41906bc1c426a87b2ff92bfad2c8851','rule.set','org_1a2c41906a01adca4193fc50fe00ec11d98','{"product": "school", "event": "appointment_reminder", "channel": "sms", "enabled": true, "offsets": []}','{"product": "school", "event": "appointment_reminder", "channel": "sms", "enabled": true, "offsets": [60]}');
INSERT INTO "audit_log" VALUES(44,'2026-12-29 23:18:25.830343','srv_1a2c41906bc1c426a87b2ff92bfad2c8851','rule.set','org_1a2c41906a01adca4193fc50fe00ec11d98','{"product": "school", "event": "appointment_reminder", "channel": "email", "enabled": true, "offsets": []}','{"product": "school", "event": "appointment_reminder", "channel": "email", "enabled": true, "offsets": [60]}');
CREATE TABLE balance_readings (
	provider TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	amount TEXT NOT NULL, 
	CONSTRAINT pk_balance_readings PRIMARY KEY (provider, at)
);
CREATE TABLE balances (
	organisation_id INTEGER NOT NULL, 
	credit INTEGER NOT NULL, 
	warned_low BOOLEAN DEFAULT 0 NOT NULL, 
	warned_out BOOLEAN DEFAULT 0 NOT NULL, 
	CONSTRAINT pk_balances PRIMARY KEY (organisation_id), 
	CONSTRAINT ck_balances_never_negative CHECK (credit >= 0), 
	CONSTRAINT fk_balances_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "balances" VALUES(1,1036,0,0);
CREATE TABLE batches (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	server_id INTEGER, 
	product_id INTEGER, 
	template TEXT, 
	title TEXT, 
	retry_of TEXT, 
	reason TEXT, 
	detail TEXT, 
	duplicates INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	queued INTEGER NOT NULL, 
	sent INTEGER NOT NULL, 
	delivered INTEGER NOT NULL, 
	undelivered INTEGER NOT NULL, 
	failed INTEGER NOT NULL, 
	unknown INTEGER NOT NULL, 
	cancelled INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	due_at DATETIME NOT NULL, 
	moved_at DATETIME NOT NULL, 
	cancelled_at DATETIME, 
	finished_at DATETIME, 
	settled_at DATETIME, 
	CONSTRAINT pk_batches PRIMARY KEY (id), 
	CONSTRAINT ck_batches_counts_add_up CHECK (total = queued + sent + delivered + undelivered + failed + unknown + cancelled), 
	CONSTRAINT fk_batches_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_batches_product_id FOREIGN KEY(product_id) REFERENCES products (id), 
	CONSTRAINT fk_batches_server_id FOREIGN KEY(server_id) REFERENCES servers (id), 
	CONSTRAINT uq_batches_public_id UNIQUE (public_id)
);
INSERT INTO "batches" VALUES(1,'bat_1a2c4190facd80f6698bcdfca247eef9be9',1,1,1,NULL,'A test',NULL,NULL,NULL,0,2,0,0,0,0,0,2,0,'2026-12-29 23:18:26.476048','2026-12-29 23:18:26.476048','2026-12-29 23:18:26.476048',NULL,'2026-12-29 23:18:26.536651',NULL);
INSERT INTO "batches" VALUES(2,'bat_1a2c41938c0af4dcc9aa01fa99cd1aa5ac7',1,1,1,NULL,'A test',NULL,NULL,NULL,0,2,2,0,0,0,0,0,0,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "batches" VALUES(3,'bat_1a2c41938c0f3d3de098f43f885dd91089d',1,1,1,NULL,'A test',NULL,NULL,NULL,0,2,2,0,0,0,0,0,0,'2026-12-29 23:18:36.992228','2026-12-30 01:18:36.992228','2026-12-30 01:18:36.992228',NULL,NULL,NULL);
CREATE TABLE block_history (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	address TEXT NOT NULL, 
	organisation_id INTEGER, 
	cause TEXT, 
	reason TEXT, 
	detail TEXT, 
	email TEXT, 
	CONSTRAINT pk_block_history PRIMARY KEY (id), 
	CONSTRAINT ck_block_history_a_lift_has_a_reason CHECK (action <> 'lifted' OR reason IS NOT NULL), 
	CONSTRAINT fk_block_history_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
CREATE TABLE blocks (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	address TEXT NOT NULL, 
	organisation_id INTEGER, 
	cause TEXT NOT NULL, 
	detail TEXT, 
	email TEXT, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_blocks PRIMARY KEY (id), 
	CONSTRAINT ck_blocks_only_an_unsubscribe_names_an_organisation CHECK ((cause = 'unsubscribed' AND organisation_id IS NOT NULL) OR (organisation_id IS NULL AND cause IN ('bounced', 'complained', 'soft_bounces', 'by_hand'))), 
	CONSTRAINT ck_blocks_channel CHECK (channel IN ('email', 'sms')), 
	CONSTRAINT fk_blocks_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT uq_blocks_address_channel_organisation_id UNIQUE (address, channel, organisation_id), 
	CONSTRAINT uq_blocks_public_id UNIQUE (public_id)
);
CREATE TABLE credit_notices (
	public_id TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	notice TEXT NOT NULL, 
	credit INTEGER NOT NULL, 
	low_mark INTEGER NOT NULL, 
	raised_at DATETIME NOT NULL, 
	CONSTRAINT pk_credit_notices PRIMARY KEY (public_id), 
	CONSTRAINT fk_credit_notices_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
CREATE TABLE deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	notification_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	state TEXT NOT NULL, 
	begun BOOLEAN NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	leg TEXT, 
	provider_id TEXT, 
	changed_at DATETIME, 
	CONSTRAINT fk_deliveries_notification_id FOREIGN KEY(notification_id, position) REFERENCES notification_recipients (notification_id, position), 
	CONSTRAINT uq_deliveries_notification_id_position_channel UNIQUE (notification_id, position, channel), 
	CONSTRAINT ck_deliveries_state CHECK (state = 'queued' OR state = 'sent' OR state = 'delivered' OR state = 'undelivered' OR state = 'failed' OR state = 'unknown' OR state = 'skipped' OR state = 'cancelled')
);
INSERT INTO "deliveries" VALUES(1,1,0,'slack','sent',1,NULL,NULL,NULL,NULL,'2026-12-29 23:18:25.618579');
INSERT INTO "deliveries" VALUES(2,2,0,'whatsapp','sent',1,NULL,NULL,NULL,'wamid.0','2026-12-29 23:18:25.729073');
INSERT INTO "deliveries" VALUES(3,3,0,'inbox','sent',1,NULL,NULL,NULL,NULL,'2026-12-29 23:18:25.780876');
INSERT INTO "deliveries" VALUES(4,4,0,'email','sent',1,NULL,NULL,'pem_1a2c4190ebc6b8f70d96c4fdac222d87332',NULL,'2026-12-29 23:18:26.355596');
INSERT INTO "deliveries" VALUES(5,5,0,'email','sent',1,NULL,NULL,'pem_1a2c4190f05d680f01992f7a3857b7f80fc',NULL,'2026-12-29 23:18:26.355596');
INSERT INTO "deliveries" VALUES(6,6,0,'slack','unknown',1,'no_answer','The request left, and no answer came (RemoteProtocolError).',NULL,NULL,'2026-12-29 23:18:26.801068');
INSERT INTO "deliveries" VALUES(7,7,0,'whatsapp','unknown',1,'no_answer','The request left, and no answer came (RemoteProtocolError).',NULL,NULL,'2026-12-29 23:18:26.923650');
INSERT INTO "deliveries" VALUES(8,8,0,'slack','queued',1,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228');
INSERT INTO "deliveries" VALUES(9,9,0,'slack','queued',1,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228');
INSERT INTO "deliveries" VALUES(10,10,0,'whatsapp','queued',1,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228');
INSERT INTO "deliveries" VALUES(11,11,0,'slack','queued',1,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228');
INSERT INTO "deliveries" VALUES(12,12,0,'email','queued',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "deliveries" VALUES(13,12,0,'sms','queued',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "deliveries" VALUES(14,12,0,'whatsapp','queued',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "deliveries" VALUES(15,12,0,'slack','queued',0,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "deliveries" VALUES(16,12,0,'inbox','queued',0,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE delivery_attempts (
	id INTEGER NOT NULL, 
	delivery_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	outcome TEXT NOT NULL, 
	detail TEXT, 
	CONSTRAINT pk_delivery_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_delivery_attempts_delivery_id FOREIGN KEY(delivery_id) REFERENCES deliveries (id)
);
INSERT INTO "delivery_attempts" VALUES(1,1,'2026-12-29 23:18:25.575037','sent',NULL);
INSERT INTO "delivery_attempts" VALUES(2,2,'2026-12-29 23:18:25.700630','sent',NULL);
INSERT INTO "delivery_attempts" VALUES(3,3,'2026-12-29 23:18:25.780193','sent',NULL);
INSERT INTO "delivery_attempts" VALUES(4,4,'2026-12-29 23:18:26.292349','sent',NULL);
INSERT INTO "delivery_attempts" VALUES(5,5,'2026-12-29 23:18:26.316938','sent',NULL);
INSERT INTO "delivery_attempts" VALUES(6,6,'2026-12-29 23:18:26.765398','unknown','The request left, and no answer came (RemoteProtocolError).');
INSERT INTO "delivery_attempts" VALUES(7,7,'2026-12-29 23:18:26.878545','unknown','The request left, and no answer came (RemoteProtocolError).');
INSERT INTO "delivery_attempts" VALUES(8,8,'2026-12-29 23:18:36.992228','throttled','Slack answered 429: rate_limited.');
INSERT INTO "delivery_attempts" VALUES(9,9,'2026-12-29 23:18:36.992228','throttled','Slack answered 429: rate_limited.');
INSERT INTO "delivery_attempts" VALUES(10,10,'2026-12-29 23:18:36.992228','unreachable','WhatsApp error 131057: It went wrong.');
CREATE TABLE email_recipients (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	email_id INTEGER NOT NULL, 
	address TEXT NOT NULL, 
	name TEXT, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	mailer TEXT, 
	provider_id TEXT, 
	at DATETIME NOT NULL, 
	rounds INTEGER NOT NULL, 
	passed_over TEXT NOT NULL, 
	in_doubt_since DATETIME, 
	CONSTRAINT pk_email_recipients PRIMARY KEY (id), 
	CONSTRAINT ck_email_recipients_state CHECK (state IN ('queued', 'sent', 'failed', 'unknown', 'blocked', 'bounced', 'complained')), 
	CONSTRAINT fk_email_recipients_email_id FOREIGN KEY(email_id) REFERENCES emails (id), 
	CONSTRAINT uq_email_recipients_public_id UNIQUE (public_id)
);
INSERT INTO "email_recipients" VALUES(1,'rcp_1a2c4190b8afdf0552d39898145416657b0',1,'sent-announcement@example.com',NULL,'sent',NULL,NULL,'first','0102aa11-34331-000000','2026-12-29 23:18:25.483935',0,'',NULL);
INSERT INTO "email_recipients" VALUES(2,'rcp_1a2c4190ebe29b2bd4d4861f45b2cb729a8',2,'patient0@example.com',NULL,'sent',NULL,NULL,'first','0102aa11-34331-000001','2026-12-29 23:18:26.319727',0,'',NULL);
INSERT INTO "email_recipients" VALUES(3,'rcp_1a2c4190f06805cf7ae9e0e55852c4c27df',3,'patient1@example.com',NULL,'sent',NULL,NULL,'first','0102aa11-34331-000002','2026-12-29 23:18:26.328809',0,'',NULL);
INSERT INTO "email_recipients" VALUES(4,'rcp_1a2c4190ff865b829b729519ef4742f0b6a',4,'unknown-chain@example.com',NULL,'unknown','no_answer','The server was given the whole message and did not answer.','first',NULL,'2026-12-29 23:18:26.594628',0,'',NULL);
INSERT INTO "email_recipients" VALUES(5,'rcp_1a2c419104f965b045a20e9580605939c68',5,'unknown-own@example.com',NULL,'unknown','no_answer','The server was given the whole message and did not answer.','own account',NULL,'2026-12-29 23:18:26.714218',0,'',NULL);
INSERT INTO "email_recipients" VALUES(6,'rcp_1a2c41938c016d23904529036f069da2eba',6,'doubted-resend@example.com',NULL,'queued','no_answer','Resend''s answer did not arrive (RemoteProtocolError).','second',NULL,'2026-12-29 23:18:36.992228',0,' mail:1','2026-12-29 23:18:36.992228');
INSERT INTO "email_recipients" VALUES(7,'rcp_1a2c41938c02a89819b50cb17eb7203c914',7,'claimed-resend@example.com',NULL,'queued','refused','The server answered 554 Not from here','first',NULL,'2026-12-29 23:18:36.992228',0,' mail:1',NULL);
INSERT INTO "email_recipients" VALUES(8,'rcp_1a2c41938c0e395c10d9b29d49fbcebb1d5',8,'refused-by-first@example.com',NULL,'queued','refused','The server answered 554 Not from here','first',NULL,'2026-12-29 23:18:36.992228',0,' mail:1',NULL);
INSERT INTO "email_recipients" VALUES(9,'rcp_1a2c41938c0af14c0c40b3f0882836cda91',9,'claimed-chain@example.com',NULL,'queued',NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228',0,'',NULL);
INSERT INTO "email_recipients" VALUES(10,'rcp_1a2c41938c02727c7015a3f47e2891f58fa',10,'waiting-chain@example.com',NULL,'queued',NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228',0,'',NULL);
INSERT INTO "email_recipients" VALUES(11,'rcp_1a2c41938c0194e33edf5a838da3d005f98',11,'waiting-own@example.com',NULL,'queued',NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228',0,'',NULL);
INSERT INTO "email_recipients" VALUES(12,'rcp_1a2c41938c04b4dd080cb2f8de186bda79d',12,'waiting-product@example.com',NULL,'queued',NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228',0,'',NULL);
CREATE TABLE email_usage (
	organisation_id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	product_id INTEGER NOT NULL, 
	recipients INTEGER NOT NULL, 
	CONSTRAINT pk_email_usage PRIMARY KEY (organisation_id, day, product_id), 
	CONSTRAINT fk_email_usage_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "email_usage" VALUES(1,'2026-12-29',1,3);
CREATE TABLE emails (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	public_id TEXT NOT NULL, 
	organisation_id INTEGER, 
	server_id INTEGER, 
	product_id INTEGER, 
	kind TEXT NOT NULL, 
	reference TEXT, 
	correlation_id TEXT, 
	from_name TEXT NOT NULL, 
	from_address TEXT, 
	reply_to TEXT, 
	subject TEXT NOT NULL, 
	html TEXT NOT NULL, 
	text TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	created_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	erased_at DATETIME, leg_of INTEGER, uid TEXT, 
	CONSTRAINT ck_emails_kind CHECK (kind = 'transactional' OR (kind = 'announcement' AND organisation_id IS NOT NULL)), 
	CONSTRAINT fk_emails_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_emails_product_id FOREIGN KEY(product_id) REFERENCES products (id), 
	CONSTRAINT fk_emails_server_id FOREIGN KEY(server_id) REFERENCES servers (id), 
	CONSTRAINT uq_emails_public_id UNIQUE (public_id)
);
INSERT INTO "emails" VALUES(1,'pem_1a2c4190b8533954b63d79ca8faaf8e60cc',1,1,1,'announcement',NULL,'req_1a2c4190b74b9ac3fba0cae11079dd345b7','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
Unsubscribe from these announcements: unsubscribe
',NULL,NULL,'2026-12-29 23:18:25.413329','2026-12-29 23:18:25.484263',NULL,NULL,NULL);
INSERT INTO "emails" VALUES(2,'pem_1a2c4190ebc6b8f70d96c4fdac222d87332',1,1,1,'transactional','visit-0','req_1a2c4190d2be1d91f446974e5b33b178b73','Odumase Hill School','no-reply@notify.school.example',NULL,'Your appointment is confirmed – Wednesday, 30 December 2026','<!doctype html>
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
</html>','Hello,

Your appointment with Odumase Hill School is confirmed for Wednesday, 30 December 2026 at 23:18.

Odumase Hill School

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:26.236398','2026-12-29 23:18:26.320323',NULL,4,'ntf_1a2c4190d3994b2f5b7c3d9f9ecb0587f3a-0');
INSERT INTO "emails" VALUES(3,'pem_1a2c4190f05d680f01992f7a3857b7f80fc',1,1,1,'transactional','visit-1','req_1a2c4190d67973635470078b1b7b0440df2','Odumase Hill School','no-reply@notify.school.example',NULL,'Your appointment is confirmed – Tuesday, 5 January 2027','<!doctype html>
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
</html>','Hello,

Your appointment with Odumase Hill School is confirmed for Tuesday, 5 January 2027 at 23:18.

Odumase Hill School

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:26.309371','2026-12-29 23:18:26.330857',NULL,5,'ntf_1a2c4190ecf288ef46619daabf47563a742-0');
INSERT INTO "emails" VALUES(4,'pem_1a2c4190ff7609fc5ab318bf0b2524f407e',1,1,1,'transactional',NULL,'req_1a2c4190ff5088a866d12da1560ba3c6057','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:26.551449','2026-12-29 23:18:26.594764',NULL,NULL,NULL);
INSERT INTO "emails" VALUES(5,'pem_1a2c419104e955fe125f3210d514875240d',2,2,1,'transactional',NULL,'req_1a2c4191044e938ebb16c68d7a36c9f749a','Adenta Clinic','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Adenta Clinic
',NULL,NULL,'2026-12-29 23:18:26.638258','2026-12-29 23:18:26.714366',NULL,NULL,NULL);
INSERT INTO "emails" VALUES(6,'pem_1a2c41938c0e22e1a9d283bb3b689f78ccf',1,1,1,'transactional',NULL,'req_1a2c41938c041bf88104bf8c83a2227f456','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "emails" VALUES(7,'pem_1a2c41938c06ce60de54cad931a0f2aecee',1,1,1,'transactional',NULL,'req_1a2c41938c03699a1a9bdffde826208b411','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "emails" VALUES(8,'pem_1a2c41938c05db07299aa0b93f2408554dc',1,1,1,'transactional',NULL,'req_1a2c41938c064b05f62d7c98d9d72f8d655','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "emails" VALUES(9,'pem_1a2c41938c044310b9447cfbdf7c4c08765',1,1,1,'transactional',NULL,'req_1a2c41938c0d337396595d633909b5943b3','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "emails" VALUES(10,'pem_1a2c41938c0ed979ed9a36f827f5a1b5ee7',1,1,1,'transactional',NULL,'req_1a2c41938c04d499eee649ecc0d27e85c0e','Odumase Hill School','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Odumase Hill School
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "emails" VALUES(11,'pem_1a2c41938c0366f666e222b5d47d92549b6',2,2,1,'transactional',NULL,'req_1a2c41938c09d955e0c3b4429981a1fa6bb','Adenta Clinic','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Adenta Clinic
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "emails" VALUES(12,'pem_1a2c41938c0b5e4dedb22c0ef8b5e4e3d04',3,3,1,'transactional',NULL,'req_1a2c41938c09709ea70eb53a49d6d3ab92f','Osu Books','no-reply@notify.school.example',NULL,'Term starts on Monday','<!doctype html>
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
</html>','Dear parent,

Term starts on Monday.

-- 
Sent by Osu Books
',NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
CREATE TABLE gateways (
	driver TEXT NOT NULL, 
	sealed_credentials TEXT NOT NULL, 
	base_url TEXT, 
	paused BOOLEAN NOT NULL, 
	last_error TEXT, 
	last_error_at DATETIME, 
	CONSTRAINT pk_gateways PRIMARY KEY (driver)
);
INSERT INTO "gateways" VALUES('paystack','gAAAAABrND_Ay8e1ePSI35x2Yor9i2SirdNgI1ufpflJKCNJ48Z_ai7_uXFNGwhc8UrAYuoPLWReFfT35-1qEjFYYrBCw9w1xY37H_7J03etr-X8kz65mOnmw8LCnays-mmzxl2Fb0kx','http://127.0.0.1:1008',0,NULL,NULL);
CREATE TABLE idempotency_keys (
	server_id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	record TEXT NOT NULL, 
	turned_down BOOLEAN NOT NULL, 
	CONSTRAINT pk_idempotency_keys PRIMARY KEY (server_id, organisation_id, "key"), 
	CONSTRAINT fk_idempotency_keys_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_idempotency_keys_server_id FOREIGN KEY(server_id) REFERENCES servers (id)
);
INSERT INTO "idempotency_keys" VALUES(1,1,'once','5d8e6b8ee378bc2e98eb5a4418a03361ba4ff34fd9e5dc7eba14755624c54811','msg_1a2c41938c039a2bb3391b3da55616aeb98',0);
CREATE TABLE inbox_items (
	id INTEGER NOT NULL, 
	uid TEXT NOT NULL, 
	inbox_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	data_json TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	read_at DATETIME, 
	CONSTRAINT pk_inbox_items PRIMARY KEY (id), 
	CONSTRAINT uq_inbox_items_uid UNIQUE (uid), 
	CONSTRAINT fk_inbox_items_inbox_id FOREIGN KEY(inbox_id) REFERENCES inboxes (id)
);
INSERT INTO "inbox_items" VALUES(1,'ntf_1a2c4190cdf7d4bc999a0ef23a3a2a26df8-0',1,'order_shipped','{}','2026-12-29 23:18:25.780037',NULL);
CREATE TABLE inboxes (
	id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	own_id TEXT NOT NULL, 
	unread INTEGER NOT NULL, 
	CONSTRAINT pk_inboxes PRIMARY KEY (id), 
	CONSTRAINT uq_inboxes_organisation_id_product_id_own_id UNIQUE (organisation_id, product_id, own_id), 
	CONSTRAINT ck_inboxes_unread CHECK (unread >= 0), 
	CONSTRAINT fk_inboxes_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "inboxes" VALUES(1,1,1,'7',1);
CREATE TABLE keys (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	server_id INTEGER NOT NULL, 
	secret_hash TEXT NOT NULL, 
	scopes JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	revoked_at DATETIME, 
	CONSTRAINT pk_keys PRIMARY KEY (id), 
	CONSTRAINT fk_keys_server_id FOREIGN KEY(server_id) REFERENCES servers (id), 
	CONSTRAINT uq_keys_public_id UNIQUE (public_id), 
	CONSTRAINT uq_keys_secret_hash UNIQUE (secret_hash)
);
INSERT INTO "keys" VALUES(1,'key_1a2c41906bd70381528b2df5901406a48af',1,'5341ad80b642a0fe2e61081760340522463dae9da7016bb3814f464dd9d187b1','["notify", "organisations"]','2026-12-29 23:18:24.189349',NULL);
INSERT INTO "keys" VALUES(2,'key_1a2c41906e32b6b31c4369b6e1dfdd52b25',2,'21c387c66ffe4c1aa19846c5b7bb884a0ae66c1041c9230cf4f6a2d53cd97846','["notify", "organisations"]','2026-12-29 23:18:24.227345',NULL);
INSERT INTO "keys" VALUES(3,'key_1a2c41906fd71e73c027425ed014cdb6bd2',3,'bf28abb6aef504667bfbf3b191d2dad4737760726d21726202f3cca48c50ee12','["notify", "organisations"]','2026-12-29 23:18:24.253624',NULL);
INSERT INTO "keys" VALUES(4,'key_1a2c419070b28dd37b580a9eac351536cb1',4,'1044376de84cffded43985bbbe2e59e3a4cd7766f971a8aae0976b4893b3091b','["notify", "organisations"]','2026-12-29 23:18:24.267619',NULL);
CREATE TABLE leases (
	lane TEXT NOT NULL, 
	token TEXT NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_leases PRIMARY KEY (lane)
);
INSERT INTO "leases" VALUES('sms','98e347734cc04f05','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('sms-look-ups','ddcced4aa358e1b7','2026-12-29 23:18:25.379479');
INSERT INTO "leases" VALUES('mail:1','c57ff9fb717e82b5','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('notifications','8c50c1255530fefb','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('channel:slack:1:1','78decebdf6c234ad','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('channel:whatsapp:1:1','08031a34486c8d3a','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('legs','9e3e0f0d0655cb55','2026-12-29 23:18:27.394352');
INSERT INTO "leases" VALUES('mail:own-2:-1','d1b3a6ee0f60ac01','2026-12-29 23:18:27.754522');
INSERT INTO "leases" VALUES('webhook:1','23f08c905ab382a0','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('mail:2','3e17e075445709e5','2026-12-29 23:18:40.992228');
INSERT INTO "leases" VALUES('channel:slack:2:1','8fd8b8b0a05e8e05','2026-12-29 23:18:40.992228');
CREATE TABLE ledger (
	id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	amount INTEGER NOT NULL, 
	balance_after INTEGER NOT NULL, 
	message TEXT, 
	reason TEXT, 
	note TEXT, 
	actor TEXT, 
	at DATETIME NOT NULL, batch TEXT, before_run INTEGER, payment TEXT CONSTRAINT ck_ledger_bought_by_a_payment CHECK ((kind = 'bought') = (payment IS NOT NULL)), 
	CONSTRAINT pk_ledger PRIMARY KEY (id), 
	CONSTRAINT ck_ledger_explained CHECK ((kind = 'bought' AND amount > 0) OR (kind = 'spent' AND amount < 0 AND message IS NOT NULL) OR (kind = 'given_back' AND amount > 0 AND message IS NOT NULL) OR (kind = 'adjusted' AND reason IS NOT NULL AND note IS NOT NULL AND actor IS NOT NULL)), 
	CONSTRAINT ck_ledger_never_negative CHECK (balance_after >= 0), 
	CONSTRAINT fk_ledger_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "ledger" VALUES(1,1,'adjusted',50,50,NULL,'correction','For a test','command:operator','2026-12-29 23:18:24.567201',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(2,1,'bought',1000,1050,NULL,NULL,NULL,NULL,'2026-12-29 23:18:25.172162',NULL,NULL,'pay_1a2c4190a079104cd57725532ac5eff3a9d');
INSERT INTO "ledger" VALUES(3,1,'spent',-1,1049,'msg_1a2c4190b0bc03a66c19f2fdf201c48fadc',NULL,NULL,NULL,'2026-12-29 23:18:25.292354',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(4,1,'spent',-1,1048,'msg_1a2c4190f68c51de9d9b743683c69d9fdbd',NULL,NULL,NULL,'2026-12-29 23:18:26.408527',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(5,1,'spent',-1,1047,'msg_1a2c4190facfe8b24254962c1efccdfeb13',NULL,NULL,NULL,'2026-12-29 23:18:26.476638','bat_1a2c4190facd80f6698bcdfca247eef9be9',4,NULL);
INSERT INTO "ledger" VALUES(6,1,'spent',-1,1046,'msg_1a2c4190fac67d637127a9493672ed0a944',NULL,NULL,NULL,'2026-12-29 23:18:26.476638','bat_1a2c4190facd80f6698bcdfca247eef9be9',4,NULL);
INSERT INTO "ledger" VALUES(7,1,'spent',-1,1045,'msg_1a2c41938c0af4de98dea383e8ad6cd26ee',NULL,NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(8,1,'spent',-1,1044,'msg_1a2c41938c0e238ce2f71b389161b0756fe',NULL,NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(9,1,'spent',-1,1043,'msg_1a2c41938c0844de0f6f01c7c71c9f79dc5',NULL,NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(10,1,'spent',-1,1042,'msg_1a2c41938c0993c21ed2ca7cf94378e3c8d',NULL,NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(11,1,'spent',-1,1041,'msg_1a2c41938c039a2bb3391b3da55616aeb98',NULL,NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(12,1,'spent',-1,1040,'msg_1a2c41938c0ecba8156b45c655977c550a5',NULL,NULL,NULL,'2026-12-29 23:18:36.992228','bat_1a2c41938c0af4dcc9aa01fa99cd1aa5ac7',11,NULL);
INSERT INTO "ledger" VALUES(13,1,'spent',-1,1039,'msg_1a2c41938c04ce8e914d5b8c8703f337d4d',NULL,NULL,NULL,'2026-12-29 23:18:36.992228','bat_1a2c41938c0af4dcc9aa01fa99cd1aa5ac7',11,NULL);
INSERT INTO "ledger" VALUES(14,1,'spent',-1,1038,'msg_1a2c41938c0c19e0453019ddfa79217562e',NULL,NULL,NULL,'2026-12-29 23:18:36.992228',NULL,NULL,NULL);
INSERT INTO "ledger" VALUES(15,1,'spent',-1,1037,'msg_1a2c41938c00c720385d305cb3c99298bab',NULL,NULL,NULL,'2026-12-29 23:18:36.992228','bat_1a2c41938c0f3d3de098f43f885dd91089d',14,NULL);
INSERT INTO "ledger" VALUES(16,1,'spent',-1,1036,'msg_1a2c41938c0159efe30228db7839e0a13dd',NULL,NULL,NULL,'2026-12-29 23:18:36.992228','bat_1a2c41938c0f3d3de098f43f885dd91089d',14,NULL);
CREATE TABLE mail_events (
	source TEXT NOT NULL, 
	event_id TEXT NOT NULL, 
	word TEXT NOT NULL, 
	received_at DATETIME NOT NULL, 
	CONSTRAINT pk_mail_events PRIMARY KEY (source, event_id)
);
CREATE TABLE mail_reports (
	public_id TEXT NOT NULL, 
	source TEXT NOT NULL, 
	event_id TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	provider_id TEXT NOT NULL, 
	address TEXT NOT NULL, 
	email TEXT, 
	diagnostic TEXT, 
	received_at DATETIME NOT NULL, 
	CONSTRAINT pk_mail_reports PRIMARY KEY (public_id), 
	CONSTRAINT uq_mail_reports_provider_id_address_outcome UNIQUE (provider_id, address, outcome)
);
CREATE TABLE mailer_use (
	mailer_id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	letters INTEGER NOT NULL, 
	CONSTRAINT pk_mailer_use PRIMARY KEY (mailer_id, day)
);
INSERT INTO "mailer_use" VALUES(1,'2026-12-29',5);
INSERT INTO "mailer_use" VALUES(2,'2026-12-29',2);
CREATE TABLE mailers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	driver TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	sealed_settings TEXT NOT NULL, 
	settings_changed_at DATETIME NOT NULL, 
	per_second INTEGER, 
	in_flight INTEGER NOT NULL, 
	monthly_quota INTEGER, 
	month_starts_on INTEGER NOT NULL, 
	last_error TEXT, 
	last_error_at DATETIME, 
	CONSTRAINT ck_mailers_month_starts_on CHECK (month_starts_on BETWEEN 1 AND 31), 
	CONSTRAINT ck_mailers_can_send CHECK (per_second > 0 AND in_flight > 0), 
	CONSTRAINT uq_mailers_name UNIQUE (name)
);
INSERT INTO "mailers" VALUES(1,'first','smtp',0,'gAAAAABrND_AQs1khONwkNJKAJrd9MXbr7PWNAeleiFBI2aDKU57TJqfSqjAQM_FfRliEr2EU9MZb7ioupvVvLNccf-Qnf6UnAA3cn3Eo5x1-1VBawo9-QTFIsMhxGrhG_Wb3FSK6FW3e0aSt37vfux9dp5WyKukMBbg_aEPTWIxlQVq-mocmIXWi_hXVTs_OUyk5hkx3u6cpEgyRgHDywkotlXyJGc939ZcRPy0AcRdfsZwRmgWB8E=','2026-12-29 23:18:24.103143',NULL,1,500,5,'The server answered 554 Not from here','2026-12-29 23:18:36.992228');
INSERT INTO "mailers" VALUES(2,'second','resend',1,'gAAAAABrND_AAnV7hUCsQqR_Hnxm1uit9tyoeWn1S1z6mxr_zKYrn90wzHdKqYfUD70QUTh5XeV1PhcrDdeyAxqOUdi_MjEX36aVCmUHSrPoSpcTKC8nUi-HzaG4kzGWyH-wNjOksj3_qdEQvQvvf3UW2sS7nD-T4KYYb_FlqXjnCHMJd6cstAx6SfT4qaLWgDlnbeTqftj-FEOBiI5hhCFtEOgdncLWIiNKOJjvAlLIb86EZ9uIMWFFGL73ya-j1I8MA8Dj56OY','2026-12-29 23:18:24.117483',40,1,NULL,1,'Resend''s answer did not arrive (RemoteProtocolError).','2026-12-29 23:18:36.992228');
CREATE TABLE members (
	id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	email TEXT NOT NULL, 
	role TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_members PRIMARY KEY (id), 
	CONSTRAINT ck_members_role CHECK (role IN ('owner', 'billing', 'viewer')), 
	CONSTRAINT fk_members_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT uq_members_organisation_id_email UNIQUE (organisation_id, email)
);
INSERT INTO "members" VALUES(1,1,'billing@school.example','billing','2026-12-29 23:18:24.597602');
CREATE TABLE messages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	public_id TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	server_id INTEGER, 
	product_id INTEGER, 
	batch_id INTEGER, 
	kind TEXT NOT NULL, 
	reference TEXT, 
	correlation_id TEXT, 
	resend_of TEXT, 
	resent_by TEXT, 
	recipient TEXT NOT NULL, 
	template TEXT, 
	title TEXT, 
	text TEXT NOT NULL, 
	held_secret BOOLEAN NOT NULL, 
	segments INTEGER NOT NULL, 
	month TEXT NOT NULL, 
	paid_from TEXT, 
	state TEXT NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	provider TEXT, 
	provider_id TEXT, 
	sender TEXT, 
	created_at DATETIME NOT NULL, 
	due_at DATETIME NOT NULL, 
	handed_at DATETIME, 
	settled_at DATETIME, 
	look_up_at DATETIME, 
	used_on DATE, leg_of INTEGER, 
	CONSTRAINT ck_messages_state CHECK (state = 'queued' OR state = 'sent' OR state = 'unknown' OR state = 'delivered' OR state = 'undelivered' OR state = 'failed'), 
	CONSTRAINT ck_messages_segments CHECK (segments BETWEEN 1 AND 10), 
	CONSTRAINT fk_messages_batch_id FOREIGN KEY(batch_id) REFERENCES batches (id), 
	CONSTRAINT fk_messages_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_messages_product_id FOREIGN KEY(product_id) REFERENCES products (id), 
	CONSTRAINT fk_messages_server_id FOREIGN KEY(server_id) REFERENCES servers (id), 
	CONSTRAINT uq_messages_public_id UNIQUE (public_id)
);
INSERT INTO "messages" VALUES(1,'msg_1a2c4190b0bc03a66c19f2fdf201c48fadc',1,1,1,NULL,'single',NULL,'req_1a2c4190ac2258424e8e1d4e677b34df5ea',NULL,NULL,'+233244123456',NULL,'A test','See http://nuntius.example/l/r6JjG1j1KT',0,1,'2026-12','credit','sent',NULL,NULL,'twilio','SM1f1bec1d385843d88edd05ca59a692b4','Acme','2026-12-29 23:18:25.291957','2026-12-29 23:18:25.291957','2026-12-29 23:18:25.328539',NULL,'2026-12-29 23:23:25.367515','2026-12-29',NULL);
INSERT INTO "messages" VALUES(2,'msg_1a2c4190f22e6cafe0af175a22677e8ac20',1,1,1,NULL,'code',NULL,'req_1a2c4190f1c9e928efe2a1abce95c45a36b',NULL,NULL,'+233244123456','sign_in_code',NULL,'•••••• is your Odumase Hill School sign-in code for odumase.school.example. It expires in 10 minutes.',1,1,'2026-12',NULL,'unknown','no_answer','Twilio''s answer did not arrive (RemoteProtocolError).','twilio',NULL,'Acme','2026-12-29 23:18:26.338459','2026-12-29 23:18:26.338459','2026-12-29 23:18:26.366945',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(3,'msg_1a2c4190f68c51de9d9b743683c69d9fdbd',1,1,1,NULL,'single',NULL,'req_1a2c4190f66fe8ffec2c98627724dfc1f43',NULL,NULL,'+233244123456',NULL,'A test','unknown single',0,1,'2026-12','credit','unknown','no_answer','Twilio''s answer did not arrive (RemoteProtocolError).','twilio',NULL,'Acme','2026-12-29 23:18:26.408002','2026-12-29 23:18:26.408002','2026-12-29 23:18:26.418937',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(4,'msg_1a2c4190facfe8b24254962c1efccdfeb13',1,1,1,1,'bulk',NULL,'req_1a2c4190fa9581ccfbf962d86efc485cae8',NULL,NULL,'+233244100000',NULL,'A test','unknown bulk',0,1,'2026-12','credit','unknown','no_answer','Twilio''s answer did not arrive (RemoteProtocolError).','twilio',NULL,'Acme','2026-12-29 23:18:26.476048','2026-12-29 23:18:26.476048','2026-12-29 23:18:26.495977',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(5,'msg_1a2c4190fac67d637127a9493672ed0a944',1,1,1,1,'bulk',NULL,'req_1a2c4190fa9581ccfbf962d86efc485cae8',NULL,NULL,'+233244100001',NULL,'A test','unknown bulk',0,1,'2026-12','credit','unknown','no_answer','Twilio''s answer did not arrive (RemoteProtocolError).','twilio',NULL,'Acme','2026-12-29 23:18:26.476048','2026-12-29 23:18:26.476048','2026-12-29 23:18:26.495977',NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(6,'msg_1a2c41938c0af4de98dea383e8ad6cd26ee',1,4,1,NULL,'single',NULL,'req_1a2c41938c02e4fb9f75ef0c6383a437927',NULL,NULL,'+233244123456',NULL,'A test','waiting event',0,1,'2026-12','credit','sent',NULL,NULL,'twilio','SMd65d2467f5574b4983acde18462c1270','Acme','2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,'2026-12-29 23:23:36.992228','2026-12-29',NULL);
INSERT INTO "messages" VALUES(7,'msg_1a2c41938c0e238ce2f71b389161b0756fe',1,4,1,NULL,'single',NULL,'req_1a2c41938c04bb04a7fe565a587461c766c',NULL,NULL,'+233244123456',NULL,'A test','claimed event',0,1,'2026-12','credit','sent',NULL,NULL,'twilio','SM539eea1288d94925aa7f678f68725512','Acme','2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,'2026-12-29 23:23:36.992228','2026-12-29',NULL);
INSERT INTO "messages" VALUES(8,'msg_1a2c41938c0844de0f6f01c7c71c9f79dc5',1,1,1,NULL,'single',NULL,'req_1a2c41938c0b12fb4ae74eea4a1e49c78e0',NULL,NULL,'+233244123456',NULL,'A test','claimed single',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(9,'msg_1a2c41938c0993c21ed2ca7cf94378e3c8d',1,1,1,NULL,'single',NULL,'req_1a2c41938c0d51d81c255edeaf87ce673f9',NULL,NULL,'+233244123456',NULL,'A test','reported early',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(10,'msg_1a2c41938c0970f8392a767b353ff48e602',1,1,1,NULL,'code',NULL,'req_1a2c41938c0f06d4c2ff2ce503670c0e561',NULL,NULL,'+233244123456','sign_in_code',NULL,'•••••• is your Odumase Hill School sign-in code for odumase.school.example. It expires in 10 minutes.',1,1,'2026-12',NULL,'queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(11,'msg_1a2c41938c039a2bb3391b3da55616aeb98',1,1,1,NULL,'single',NULL,'req_1a2c41938c0ccb3abad080d4b57bd6b8822',NULL,NULL,'+233244123456',NULL,'A test','waiting single',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(12,'msg_1a2c41938c0ecba8156b45c655977c550a5',1,1,1,2,'bulk',NULL,'req_1a2c41938c013fd6989e38756461499578e',NULL,NULL,'+233244100000',NULL,'A test','waiting bulk',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(13,'msg_1a2c41938c04ce8e914d5b8c8703f337d4d',1,1,1,2,'bulk',NULL,'req_1a2c41938c013fd6989e38756461499578e',NULL,NULL,'+233244100001',NULL,'A test','waiting bulk',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(14,'msg_1a2c41938c0c19e0453019ddfa79217562e',1,1,1,NULL,'single',NULL,'req_1a2c41938c0504c373d9228375613e9f8a2',NULL,NULL,'+233244123456',NULL,'A test','scheduled single',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-30 01:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(15,'msg_1a2c41938c00c720385d305cb3c99298bab',1,1,1,3,'bulk',NULL,'req_1a2c41938c056c9b54287b8bd0b2504086c',NULL,NULL,'+233244100000',NULL,'A test','scheduled bulk',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-30 01:18:36.992228',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "messages" VALUES(16,'msg_1a2c41938c0159efe30228db7839e0a13dd',1,1,1,3,'bulk',NULL,'req_1a2c41938c056c9b54287b8bd0b2504086c',NULL,NULL,'+233244100001',NULL,'A test','scheduled bulk',0,1,'2026-12','credit','queued',NULL,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','2026-12-30 01:18:36.992228',NULL,NULL,NULL,NULL,NULL);
CREATE TABLE monthly_counts (
	organisation_id INTEGER NOT NULL, 
	month TEXT NOT NULL, 
	texts INTEGER NOT NULL, 
	CONSTRAINT pk_monthly_counts PRIMARY KEY (organisation_id, month), 
	CONSTRAINT ck_monthly_counts_never_negative CHECK (texts >= 0), 
	CONSTRAINT fk_monthly_counts_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "monthly_counts" VALUES(1,'2026-12',14);
CREATE TABLE notification_channels (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	channel TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	sealed_account TEXT, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT pk_notification_channels PRIMARY KEY (id), 
	CONSTRAINT uq_notification_channels_organisation_id_product_id_channel UNIQUE (organisation_id, product_id, channel), 
	CONSTRAINT uq_notification_channels_public_id UNIQUE (public_id), 
	CONSTRAINT fk_notification_channels_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "notification_channels" VALUES(1,'chn_1a2c419072f3317e179b64df295b4ba942c',1,1,'slack',1,'gAAAAABrND_AAJTgyqQBNgVaaMK4_1If-VuWqwML29sP03lgVuWK2zhY0q3h8nPkSccuvQ7mwt5EAJNvKYlthccif7EuFs3qT04mAUOQA2UPkqVMAqSIWzZOqzjkr3nbHpfbPpWS6HaewoOEF1Duz2kCqbMJa0hO_UWJ8EWcw5e7dahIffaw1ig=','2026-12-29 23:18:24.303053');
INSERT INTO "notification_channels" VALUES(2,'chn_1a2c419073f4ee893e38a81f869f7eeb784',1,1,'whatsapp',1,'gAAAAABrND_AIZu4ab5kOiI8uoSOim8M6BywsMXXL4FLcwkSd-dai-7wOdqjQlD9fQzt38lh2vh5FQethQDfOiXGdz03XtV4iDALy2QYsdJZkRA5Ld4a3rRmn5SbGNjpDGheKQZf_CXKmPotexbiRFqB1q5hcT7AV66GNCEGpgq-1koca8O9IQq33Ehgx7545REFQXGAYhOnK0B_RW-2s899wSYFigWRLVGYcwolDMcxRNJg0ZCLOSVFZgFJ-kIOhgkQ2blvV-FPTXb64nDBiNBSf_vghI8A-s4jzFnuG6xB41BDhL3bpSM=','2026-12-29 23:18:24.319872');
CREATE TABLE notification_people (
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	own_id TEXT NOT NULL, 
	name TEXT, 
	email TEXT, 
	phone TEXT, 
	sealed_slack TEXT, 
	locale TEXT, 
	timezone TEXT, 
	muted JSON NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT pk_notification_people PRIMARY KEY (organisation_id, product_id, own_id), 
	CONSTRAINT fk_notification_people_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "notification_people" VALUES(1,1,'7','Ama Owusu','ama@example.com','+233244123456','gAAAAABrND_AryS0Dekk2lYvG3xsUWWCSsjiPsyQUsb_zLdHxv4WXTXFUfPLyvlKRteYb5PA7puq1s2iW9LHUmj9uZsHpo45noLBzS_-YjEatTEyuPJI0Z4USPA8mUW9f3IoKZV7ViNI__XRBpJ0JdIFN9kNzrwrIV5UAHdQi9aPG48W1RUQ3ck=',NULL,NULL,'[]','2026-12-29 23:18:24.359521');
CREATE TABLE notification_recipients (
	notification_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	audience TEXT NOT NULL, 
	own_id TEXT, 
	values_json TEXT, 
	name TEXT, 
	email TEXT, 
	phone TEXT, 
	sealed_slack TEXT, 
	locale TEXT, 
	timezone TEXT, erased_at DATETIME, 
	CONSTRAINT pk_notification_recipients PRIMARY KEY (notification_id, position), 
	CONSTRAINT fk_notification_recipients_notification_id FOREIGN KEY(notification_id) REFERENCES notifications (id)
);
INSERT INTO "notification_recipients" VALUES(1,0,'customer',NULL,NULL,NULL,'sent_slack@example.com','+233244100000','gAAAAABrND_B5F8uh5fIbRbiyrKRqSV74-hfUM75Wrc80OgIz1nd58ohTj3RBc4D4M2_rMtRstz8gx7XycbLM8njGDcPJGjCAv_0Lmf6F1WjxJxOZvyKNUUX61pvU207-PoakD3EgangBjmjvWOcqdsY4gksGI4ONLiHio3Qs_ucpPBzQ1IBeD8=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(2,0,'customer',NULL,NULL,NULL,'sent_whatsapp@example.com','+233244100000','gAAAAABrND_B4RPb_Ly-FCJCzCKibkMkLZ7VZuxKqq-lXEqSb7xPOqdL-xFtMy04LxujulgZPtqXdmGD94Q0OF4mdGWZIR7o0dL9WtAbtDL2iphkdCojviqcuAByY6Gn7Thw-iwue5dK0VsktFoK1xb-dMkEqgHpnp5VTgFqzHqN3G985ji_34o=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(3,0,'customer','7',NULL,NULL,'sent_inbox@example.com','+233244100000','gAAAAABrND_BQwH60k0fE5WJt2qcdlLhczuhh5zZpnkqw-KKzKtiFHKn8S_EnXtoEJluSeK6QGaMr4SBSvaOZxXauoTXc6KA8kKx6DK11-ECjB4x_9XwuDvDNqprIJ0qeK2fNcTlLKM6yVTy93ZyOWYV5NbXjDOtMpByPMSW_TmXKpxqemIXOO8=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(4,0,'customer',NULL,NULL,NULL,'patient0@example.com','+233244100050',NULL,NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(5,0,'customer',NULL,NULL,NULL,'patient1@example.com','+233244100051',NULL,NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(6,0,'customer',NULL,NULL,NULL,'unknown_slack@example.com','+233244100000','gAAAAABrND_CCuk3cnHZQrjeFAjKQpDdwtVbJWuIG7H5q9Ona9WnTA-4GBjoMc_C4JuykuaETLPiwdJJblFIru6Mtq7Z3Yim7F8ivrWbrCFRRICnqoZJc0PGY14pSBX5Jd5jbgfItFj9PjI259iEJ7lHWx4EnicJUzIQQF3MKsXeUykrmTw4vrU=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(7,0,'customer',NULL,NULL,NULL,'unknown_whatsapp@example.com','+233244100000','gAAAAABrND_CwTER5oQvW-XFTnreXrIWvwJJ1ZBC_vMR6gbHb4VhvofVJpb7tN6uoejt_1abFzMg-_5drPRourniIwc0Da9ucMN-NzRfQVWDcI3RSxfB0ybfI-rFieZPh_flX63olXJUmYdisfhYMfAlR-xTOAvMZJf4i_cNTl7dDGaRnktAWb0=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(8,0,'customer',NULL,NULL,NULL,'waiting_slack@example.com','+233244100000',NULL,NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(9,0,'customer',NULL,NULL,NULL,'waiting_without_account@example.com','+233244100000','gAAAAABrND_Mp58FqHBGWQGA9aA8f4Qys6aUnzxFyQCMram33vfCgdW9mLbYQ2ZjnAhUP-LH3ryzBvM1m4_qWMW1SIDby1ZGiFDrkRqIrHwqZzGzqL1MrDMpOCanBJPJixGqNG-Uqp88Z5BTH9kj1MC7fU1rzyaW_TH0Kda-_3X1slNybsKtbgxMetw_g8ccUlFXPxNkbrtT',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(10,0,'customer',NULL,NULL,NULL,'waiting_whatsapp@example.com','+233244100000','gAAAAABrND_MSRlWBik0ngFFlKaqJOUsUaJkc_oQqryPPkW7cCXnYqJJ4R-vyGeEgfOnUPqKA7KPoQAFiFVTNQk3WRnRCmQ-zvKelV2PS-7KaDXtExg6Z3UqumePiKbV9bPMmgtcBEgiDd70SP-cDRK7LyVAgC4s-FFteQraJLzY_IEOMNGfrcc=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(11,0,'customer',NULL,NULL,NULL,'claimed_slack@example.com','+233244100000','gAAAAABrND_MCxg97Q5SyQFEtp_xRu1WQ9vSU6JOw6Hz6n1d6rl2agNTHUfKWwMdzNKaHFsQO58tVExOEULRN2bo1W7jeXJNB9Ih2zkPGzlAH3DSDcqWZQdebEXfFAbHmeU-Umm1MJIhDCXppZcvwS-QLbv5VCCpjvd5FYTsZjO5mFKTy_-04FU=',NULL,NULL,NULL);
INSERT INTO "notification_recipients" VALUES(12,0,'customer','7',NULL,NULL,'not_begun@example.com','+233244100000','gAAAAABrND_MqLDl6HtJpP3QiwBVpGBgkG3JDK5jJdwT9O3MbQPHLnNwJ-OLz94rT4wFs2p61J-RgL4UIspTcxuenFTk_pKKAuTM0mmt5ip1L4a9Sk56E9I_f-EipG73yA-3HxgBMrDbXV_n2N7gv8-zPIUrS0tHKd_s8sRrE3_p_qPjRdhH5Nk=',NULL,NULL,NULL);
CREATE TABLE notification_rules (
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	event TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	offsets JSON NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT pk_notification_rules PRIMARY KEY (organisation_id, product_id, event, channel), 
	CONSTRAINT fk_notification_rules_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "notification_rules" VALUES(1,1,'appointment_reminder','sms',1,'[60]','2026-12-29 23:18:25.803667');
INSERT INTO "notification_rules" VALUES(1,1,'appointment_reminder','email',1,'[60]','2026-12-29 23:18:25.824609');
CREATE TABLE notification_wordings (
	id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	event TEXT NOT NULL, 
	channel TEXT NOT NULL, 
	audience TEXT NOT NULL, 
	locale TEXT NOT NULL, 
	parts JSON NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT pk_notification_wordings PRIMARY KEY (id), 
	CONSTRAINT uq_notification_wordings_slot UNIQUE (organisation_id, product_id, event, channel, audience, locale)
);
CREATE TABLE notifications (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	public_id TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	server_id INTEGER NOT NULL, 
	event TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	correlation_id TEXT NOT NULL, 
	reference TEXT, 
	topic TEXT, 
	about_id TEXT, 
	fingerprint TEXT, 
	reason TEXT, 
	detail TEXT, 
	shared_values JSON NOT NULL, 
	content JSON NOT NULL, 
	people INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	CONSTRAINT uq_notifications_public_id UNIQUE (public_id), 
	CONSTRAINT fk_notifications_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_notifications_server_id FOREIGN KEY(server_id) REFERENCES servers (id)
);
INSERT INTO "notifications" VALUES(1,'ntf_1a2c4190bf42d6fffa2d0306cc26e698172',1,1,1,'order_shipped','transactional','req_1a2c4190be966972f208db66879289b6b7b',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "sent_slack", "format": "text"}, "slack": {"body": "sent_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "sent_slack", "language": "en"}}',1,'2026-12-29 23:18:25.524629','2026-12-29 23:18:25.618801');
INSERT INTO "notifications" VALUES(2,'ntf_1a2c4190c7a3112445420d5c7d474714263',1,1,1,'order_shipped','transactional','req_1a2c4190c7571c5587a55379b532a7b0bea',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "sent_whatsapp", "format": "text"}, "slack": {"body": "sent_whatsapp", "format": "text"}, "whatsapp": {"format": "text", "template": "sent_whatsapp", "language": "en"}}',1,'2026-12-29 23:18:25.658098','2026-12-29 23:18:25.729163');
INSERT INTO "notifications" VALUES(3,'ntf_1a2c4190cdf7d4bc999a0ef23a3a2a26df8',1,1,1,'order_shipped','transactional','req_1a2c4190cd9a0b4884a80ae811d2e9fc17f',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "sent_inbox", "format": "text"}, "slack": {"body": "sent_inbox", "format": "text"}, "whatsapp": {"format": "text", "template": "sent_inbox", "language": "en"}}',1,'2026-12-29 23:18:25.759307','2026-12-29 23:18:25.780932');
INSERT INTO "notifications" VALUES(4,'ntf_1a2c4190d3994b2f5b7c3d9f9ecb0587f3a',1,1,1,'appointment_confirmed','transactional','req_1a2c4190d2be1d91f446974e5b33b178b73','visit-0','appointment','visit-0',NULL,NULL,NULL,'{"appointment_id": "visit-0", "appointment_date": {"$date": "2026-12-30T23:18:25+00:00", "timezone": "UTC"}, "appointment_time": {"$time": "2026-12-30T23:18:25+00:00", "timezone": "UTC"}, "appointment_end_time": {"$time": "2026-12-30T23:18:25+00:00", "timezone": "UTC"}, "appointment_details": "", "customer_name": "", "customer_first_name": "", "customer_email": "patient0@example.com", "customer_phone": "+233244100050", "customer_label": "patient0@example.com", "greeting": "Hello"}','{}',1,'2026-12-29 23:18:25.849535','2026-12-29 23:18:26.355685');
INSERT INTO "notifications" VALUES(5,'ntf_1a2c4190ecf288ef46619daabf47563a742',1,1,1,'appointment_confirmed','transactional','req_1a2c4190d67973635470078b1b7b0440df2','visit-1','appointment','visit-1',NULL,NULL,NULL,'{"appointment_id": "visit-1", "appointment_date": {"$date": "2027-01-05T23:18:25+00:00", "timezone": "UTC"}, "appointment_time": {"$time": "2027-01-05T23:18:25+00:00", "timezone": "UTC"}, "appointment_end_time": {"$time": "2027-01-05T23:18:25+00:00", "timezone": "UTC"}, "appointment_details": "", "customer_name": "", "customer_first_name": "", "customer_email": "patient1@example.com", "customer_phone": "+233244100051", "customer_label": "patient1@example.com", "greeting": "Hello"}','{}',1,'2026-12-29 23:18:26.255961','2026-12-29 23:18:26.355685');
INSERT INTO "notifications" VALUES(6,'ntf_1a2c41910a7460584f7122bbd1110c9c1c9',1,1,1,'order_shipped','transactional','req_1a2c41910a2b8ac7be031bd82b85c06d0b6',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "unknown_slack", "format": "text"}, "slack": {"body": "unknown_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "unknown_slack", "language": "en"}}',1,'2026-12-29 23:18:26.727153','2026-12-29 23:18:26.801161');
INSERT INTO "notifications" VALUES(7,'ntf_1a2c419111c1408c263fc298b46ea7e271b',1,1,1,'order_shipped','transactional','req_1a2c4191116b5c6a3f3c1f4373713a60280',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "unknown_whatsapp", "format": "text"}, "slack": {"body": "unknown_whatsapp", "format": "text"}, "whatsapp": {"format": "text", "template": "unknown_whatsapp", "language": "en"}}',1,'2026-12-29 23:18:26.845022','2026-12-29 23:18:26.923727');
INSERT INTO "notifications" VALUES(8,'ntf_1a2c41938c0c34fe3c7dbfa406170e6678d',1,1,1,'order_shipped','transactional','req_1a2c41938c0faea7f3a15f71c83dd620ca2',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "waiting_slack", "format": "text"}, "slack": {"body": "waiting_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "waiting_slack", "language": "en"}}',1,'2026-12-29 23:18:36.992228',NULL);
INSERT INTO "notifications" VALUES(9,'ntf_1a2c41938c0cd840ae3afccfbe73f0dd559',2,1,2,'order_shipped','transactional','req_1a2c41938c02ec0b6e892808fdbc054cbc5',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "waiting_without_account", "format": "text"}, "slack": {"body": "waiting_without_account", "format": "text"}, "whatsapp": {"format": "text", "template": "waiting_without_account", "language": "en"}}',1,'2026-12-29 23:18:36.992228',NULL);
INSERT INTO "notifications" VALUES(10,'ntf_1a2c41938c0679bd03f4224e53d4a06cf1a',1,1,1,'order_shipped','transactional','req_1a2c41938c0573e0cb442d2c25cd7d87b39',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "waiting_whatsapp", "format": "text"}, "slack": {"body": "waiting_whatsapp", "format": "text"}, "whatsapp": {"format": "text", "template": "waiting_whatsapp", "language": "en"}}',1,'2026-12-29 23:18:36.992228',NULL);
INSERT INTO "notifications" VALUES(11,'ntf_1a2c41938c07f723edc122aa1b5c2eb51ba',1,1,1,'order_shipped','transactional','req_1a2c41938c0cb931282f8f70c68ac8c2f48',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "claimed_slack", "format": "text"}, "slack": {"body": "claimed_slack", "format": "text"}, "whatsapp": {"format": "text", "template": "claimed_slack", "language": "en"}}',1,'2026-12-29 23:18:36.992228',NULL);
INSERT INTO "notifications" VALUES(12,'ntf_1a2c41938c0e5d3c13885eb0aff19345660',1,1,1,'order_shipped','transactional','req_1a2c41938c0ba3a1714db814b8d020e367c',NULL,NULL,NULL,NULL,NULL,NULL,'{}','{"email": {"body": "Your order has shipped.", "subject": "Shipped", "format": "text"}, "sms": {"body": "not_begun", "format": "text"}, "slack": {"body": "not_begun", "format": "text"}, "whatsapp": {"format": "text", "template": "not_begun", "language": "en"}}',1,'2026-12-29 23:18:36.992228',NULL);
CREATE TABLE organisations (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	country TEXT, 
	timezone TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_organisations PRIMARY KEY (id), 
	CONSTRAINT uq_organisations_public_id UNIQUE (public_id)
);
INSERT INTO "organisations" VALUES(1,'org_1a2c41906a01adca4193fc50fe00ec11d98','Odumase Hill School','GH','UTC','2026-12-29 23:18:24.160251');
INSERT INTO "organisations" VALUES(2,'org_1a2c41906d5b3d01a508ccf0da9f0f402e3','Adenta Clinic','GH','UTC','2026-12-29 23:18:24.213916');
INSERT INTO "organisations" VALUES(3,'org_1a2c41906f16550344f213bdbc4e7566c31','Osu Books','GH','UTC','2026-12-29 23:18:24.241340');
CREATE TABLE outbox (
	id INTEGER NOT NULL, 
	lane TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	priority INTEGER NOT NULL, 
	group_id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	run_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	attempts INTEGER NOT NULL, 
	max_attempts INTEGER NOT NULL, 
	claim_token TEXT, 
	claimed_at DATETIME, 
	claimed_for TEXT, 
	last_error TEXT, 
	correlation_id TEXT, 
	secret TEXT, 
	CONSTRAINT pk_outbox PRIMARY KEY (id), 
	CONSTRAINT uq_outbox_subject_lane UNIQUE (subject, lane)
);
INSERT INTO "outbox" VALUES(1,'webhook:1','evt_1a2c41938c0463efb2d2d84537091c0b414',0,0,0,'2026-12-29 23:18:42.301732',NULL,1,10,NULL,NULL,NULL,'It answered 500.',NULL,NULL);
INSERT INTO "outbox" VALUES(2,'webhook:1','evt_1a2c41938c0ade147011077342fd420f113',0,0,0,'2026-12-29 23:18:36.992228',NULL,1,10,'23f08c905ab382a0','2026-12-29 23:18:36.992228',NULL,NULL,NULL,NULL);
INSERT INTO "outbox" VALUES(3,'mail:2','rcp_1a2c41938c016d23904529036f069da2eba',1,0,1,'2026-12-29 23:18:38.992228',NULL,1,6,NULL,NULL,NULL,'Resend''s answer did not arrive (RemoteProtocolError).','req_1a2c41938c041bf88104bf8c83a2227f456',NULL);
INSERT INTO "outbox" VALUES(4,'mail:2','rcp_1a2c41938c02a89819b50cb17eb7203c914',1,0,1,'2026-12-29 23:18:36.992228',NULL,1,6,'3e17e075445709e5','2026-12-29 23:18:36.992228','mail:2',NULL,'req_1a2c41938c03699a1a9bdffde826208b411',NULL);
INSERT INTO "outbox" VALUES(5,'mail:2','rcp_1a2c41938c0e395c10d9b29d49fbcebb1d5',1,0,1,'2026-12-29 23:18:36.992228',NULL,0,6,NULL,NULL,NULL,NULL,'req_1a2c41938c064b05f62d7c98d9d72f8d655',NULL);
INSERT INTO "outbox" VALUES(6,'mail:1','rcp_1a2c41938c0af14c0c40b3f0882836cda91',1,0,1,'2026-12-29 23:18:36.992228',NULL,1,6,'c57ff9fb717e82b5','2026-12-29 23:18:36.992228','mail:1',NULL,'req_1a2c41938c0d337396595d633909b5943b3',NULL);
INSERT INTO "outbox" VALUES(7,'channel:slack:1:1','8',0,0,1,'2026-12-29 23:18:38.992228',NULL,1,7,NULL,NULL,NULL,'Slack answered 429: rate_limited.','req_1a2c41938c0faea7f3a15f71c83dd620ca2',NULL);
INSERT INTO "outbox" VALUES(8,'channel:slack:2:1','9',0,0,2,'2026-12-29 23:18:38.992228',NULL,1,7,NULL,NULL,NULL,'Slack answered 429: rate_limited.','req_1a2c41938c02ec0b6e892808fdbc054cbc5',NULL);
INSERT INTO "outbox" VALUES(9,'channel:whatsapp:1:1','10',0,0,1,'2026-12-29 23:18:38.992228',NULL,1,7,NULL,NULL,NULL,'WhatsApp error 131057: It went wrong.','req_1a2c41938c0573e0cb442d2c25cd7d87b39',NULL);
INSERT INTO "outbox" VALUES(10,'channel:slack:1:1','11',0,0,1,'2026-12-29 23:18:36.992228',NULL,1,7,'78decebdf6c234ad','2026-12-29 23:18:36.992228',NULL,NULL,'req_1a2c41938c0cb931282f8f70c68ac8c2f48',NULL);
INSERT INTO "outbox" VALUES(11,'sms','msg_1a2c41938c0844de0f6f01c7c71c9f79dc5',1,1,1,'2026-12-29 23:18:36.992228','2026-12-30 00:18:36.992228',1,12,'98e347734cc04f05','2026-12-29 23:18:36.992228','twilio',NULL,'req_1a2c41938c0b12fb4ae74eea4a1e49c78e0',NULL);
INSERT INTO "outbox" VALUES(12,'sms','msg_1a2c41938c0993c21ed2ca7cf94378e3c8d',1,1,1,'2026-12-29 23:18:36.992228','2026-12-30 00:18:36.992228',1,12,'98e347734cc04f05','2026-12-29 23:18:36.992228','twilio',NULL,'req_1a2c41938c0d51d81c255edeaf87ce673f9',NULL);
INSERT INTO "outbox" VALUES(13,'sms-reports','rpt_1a2c41938c0970a8167d27370916edd9c2e',0,0,0,'2026-12-29 23:18:36.992228',NULL,0,18,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "outbox" VALUES(14,'sms','msg_1a2c41938c0970f8392a767b353ff48e602',0,0,1,'2026-12-29 23:18:36.992228','2026-12-29 23:28:36.992228',0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c0f06d4c2ff2ce503670c0e561','gAAAAABrND_Mvt2-0ncw_oLZGqTe8yFgtfpdzslE1Nz70F242bnV4lMXFy35ElrzIrBtQooR0IpOcIK27Wmrm2yfTyYV45pVMjDjMDvdmGmRX7XoUuLQVmX12733T-W6t0yJgEl8alkglZJGXFyDuh0lbnf1jm9UkS0tZ1W2GRTCgJbNreV6ywDS0lBh1xvhL1iAakwVbVvn7qeTF-wszqOPMXZeg3QsssjBKNHHmpWtC8p1tuZkn_M=');
INSERT INTO "outbox" VALUES(15,'sms','msg_1a2c41938c039a2bb3391b3da55616aeb98',1,1,1,'2026-12-29 23:18:36.992228','2026-12-30 00:18:36.992228',0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c0ccb3abad080d4b57bd6b8822',NULL);
INSERT INTO "outbox" VALUES(16,'sms','msg_1a2c41938c0ecba8156b45c655977c550a5',2,2,1,'2026-12-29 23:18:36.992228',NULL,0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c013fd6989e38756461499578e',NULL);
INSERT INTO "outbox" VALUES(17,'sms','msg_1a2c41938c04ce8e914d5b8c8703f337d4d',2,2,1,'2026-12-29 23:18:36.992228',NULL,0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c013fd6989e38756461499578e',NULL);
INSERT INTO "outbox" VALUES(18,'sms','msg_1a2c41938c0c19e0453019ddfa79217562e',1,0,1,'2026-12-30 01:18:36.992228','2026-12-30 02:18:36.992228',0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c0504c373d9228375613e9f8a2',NULL);
INSERT INTO "outbox" VALUES(19,'sms','msg_1a2c41938c00c720385d305cb3c99298bab',2,3,1,'2026-12-30 01:18:36.992228',NULL,0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c056c9b54287b8bd0b2504086c',NULL);
INSERT INTO "outbox" VALUES(20,'sms','msg_1a2c41938c0159efe30228db7839e0a13dd',2,3,1,'2026-12-30 01:18:36.992228',NULL,0,12,NULL,NULL,NULL,NULL,'req_1a2c41938c056c9b54287b8bd0b2504086c',NULL);
INSERT INTO "outbox" VALUES(21,'mail:1','rcp_1a2c41938c02727c7015a3f47e2891f58fa',1,0,1,'2026-12-29 23:18:36.992228',NULL,0,6,NULL,NULL,NULL,NULL,'req_1a2c41938c04d499eee649ecc0d27e85c0e',NULL);
INSERT INTO "outbox" VALUES(22,'mail:own-2:-1','rcp_1a2c41938c0194e33edf5a838da3d005f98',1,0,2,'2026-12-29 23:18:36.992228',NULL,0,6,NULL,NULL,NULL,NULL,'req_1a2c41938c09d955e0c3b4429981a1fa6bb',NULL);
INSERT INTO "outbox" VALUES(23,'mail:own-3:1','rcp_1a2c41938c04b4dd080cb2f8de186bda79d',1,0,3,'2026-12-29 23:18:36.992228',NULL,0,6,NULL,NULL,NULL,NULL,'req_1a2c41938c09709ea70eb53a49d6d3ab92f',NULL);
INSERT INTO "outbox" VALUES(24,'notifications','ntf_1a2c41938c0e5d3c13885eb0aff19345660 run_1a2c41938c0c37bd2a837e8eacd9d0d9cca',0,0,1,'2026-12-29 23:18:36.992228',NULL,0,1,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE own_mail_accounts (
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	active BOOLEAN NOT NULL, 
	from_address TEXT NOT NULL, 
	sealed_settings TEXT NOT NULL, 
	changed_at DATETIME NOT NULL, 
	CONSTRAINT pk_own_mail_accounts PRIMARY KEY (organisation_id, product_id), 
	CONSTRAINT fk_own_mail_accounts_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "own_mail_accounts" VALUES(2,-1,1,'office@clinic.example','gAAAAABrND_AjBy8SQICKjjpqmePsgxjyF-Q6Wy83QPRaLvfs93z6Nu0S2sFxothu8qddkgpmazh0R-bLiY5kaeM9fZfWVvx49IRnswJAIZgyMzKv3VEQQ1SF5gQK06NbRHHGZME1l9p9PMUqXGYGmVXzcjuF2GzF6MUSU6IahXUoYIvX3pbMdM2UEtEamluJNUHOQnQALYXUHEFadaqt4wx1f-WJEPjFASjo1NZwdfylWnKZ9XxqEc=','2026-12-29 23:18:24.336646');
INSERT INTO "own_mail_accounts" VALUES(3,1,1,'orders@shop.example','gAAAAABrND_AUjxyZKql8MiLDr8O9dRvArRQUOEsd3kIA6oMsZ1Sq4zoPEBChW8PBtDg3e2UZKx_WvnDZGRWU0oAfmnEJ5mmxqudZNhjIctt8sreKIDilBgtGCH9jsDkZKJZg1Im2Ey429p66Qo5wXn2NFbL3pic3H409DRJjt-dylTlSx526hyH9YoNW-yl5xw8vOYbIj4BE8NIsghef_ivrDla8oudpMI9j6ZzjNKLSaDKGWo8nAo=','2026-12-29 23:18:24.349586');
CREATE TABLE packs (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	credits INTEGER NOT NULL, 
	price INTEGER NOT NULL, 
	currency TEXT NOT NULL, 
	withdrawn_at DATETIME, 
	CONSTRAINT pk_packs PRIMARY KEY (id), 
	CONSTRAINT ck_packs_worth_something CHECK (credits > 0 AND price > 0), 
	CONSTRAINT uq_packs_public_id UNIQUE (public_id)
);
INSERT INTO "packs" VALUES(1,'pak_1a2c4190840c46c3a41adc0c0b63f23ceed',1000,5000,'GHS',NULL);
CREATE TABLE password_links (
	token_hash TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_password_links PRIMARY KEY (token_hash), 
	CONSTRAINT fk_password_links_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
CREATE TABLE payments (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	press TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	buyer TEXT NOT NULL, 
	gateway TEXT NOT NULL, 
	credits INTEGER NOT NULL, 
	price INTEGER NOT NULL, 
	currency TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	state TEXT NOT NULL, 
	detail TEXT, 
	checkout_url TEXT, 
	ask_at DATETIME, 
	receipt_number INTEGER, 
	paid_at DATETIME, 
	paid_amount INTEGER, 
	channel TEXT, 
	seller TEXT, 
	sold_to TEXT, 
	resolved_at DATETIME, 
	resolved_by TEXT, 
	note TEXT, 
	CONSTRAINT pk_payments PRIMARY KEY (id), 
	CONSTRAINT ck_payments_worth_something CHECK (credits > 0 AND price > 0), 
	CONSTRAINT ck_payments_state CHECK (state IN ('open', 'abandoned', 'failed', 'cancelled', 'paid', 'held', 'reversed')), 
	CONSTRAINT ck_payments_receipt_when_paid CHECK (state = 'reversed' OR (state = 'paid') = (receipt_number IS NOT NULL)), 
	CONSTRAINT uq_payments_public_id UNIQUE (public_id), 
	CONSTRAINT uq_payments_reference UNIQUE (reference), 
	CONSTRAINT uq_payments_press UNIQUE (press), 
	CONSTRAINT fk_payments_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT uq_payments_receipt_number UNIQUE (receipt_number)
);
INSERT INTO "payments" VALUES(1,'pay_1a2c4190a079104cd57725532ac5eff3a9d','PAY-KV87Q-X9RV9','13b400a91a422bfd003bf2a92e6f3e0d2cd496da4fe51f77ffb217d74c1bd99d',1,'billing@school.example','paystack',1000,5000,'GHS','2026-12-29 23:18:25.031841','paid',NULL,'http://127.0.0.1:43197/checkout/PAY-KV87Q-X9RV9',NULL,1,'2026-12-29 23:18:25.172024',5000,'mobile_money','Acme Ltd
1 High Street, Accra','Odumase Hill School',NULL,NULL,NULL);
CREATE TABLE people (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	email TEXT NOT NULL, 
	staff_role TEXT, 
	timezone TEXT, 
	password_hash TEXT, 
	created_at DATETIME NOT NULL, 
	signed_in_at DATETIME, 
	CONSTRAINT pk_people PRIMARY KEY (id), 
	CONSTRAINT ck_people_staff_role CHECK (staff_role IN ('admin', 'support')), 
	CONSTRAINT uq_people_public_id UNIQUE (public_id), 
	CONSTRAINT uq_people_email UNIQUE (email)
);
INSERT INTO "people" VALUES(1,'per_1a2c4190820db7c19a37445ef36c2d050f1','admin@example.com','admin',NULL,'scrypt:32768:8:1$Opve9HFDuFV1NRiL$6088e4a2f84b294ffad0ca6f94dfd3d286dd4f0c2b561c2a64ea917f797b84dbff8397d20e4192cc46abb5cc9480bf20e9cb4f419483d6a915d9d013d4ce63a7','2026-12-29 23:18:24.544336',NULL);
INSERT INTO "people" VALUES(2,'per_1a2c419084d533949f33a6cd789e3592069','billing@school.example',NULL,NULL,'scrypt:32768:8:1$Hf06qLluwxSXz18O$4f5ac239f97201145c175a28d50c3bf1c779ab8d0cc5e621375987876a74c34ed8e900b631698ac3804977d7ba97858ce10a6d9eead4785521acba98cf8541b9','2026-12-29 23:18:24.589286','2026-12-29 23:18:24.901391');
CREATE TABLE products (
	id INTEGER NOT NULL, 
	code TEXT NOT NULL, 
	name TEXT NOT NULL, 
	domain TEXT, 
	CONSTRAINT pk_products PRIMARY KEY (id), 
	CONSTRAINT uq_products_code UNIQUE (code)
);
INSERT INTO "products" VALUES(1,'school','School','school.example');
CREATE TABLE providers (
	driver TEXT NOT NULL, 
	sealed_credentials TEXT NOT NULL, 
	base_url TEXT, 
	per_second INTEGER NOT NULL, 
	in_flight INTEGER NOT NULL, 
	role TEXT, 
	paused BOOLEAN NOT NULL, 
	unknown_streak INTEGER NOT NULL, 
	rests INTEGER NOT NULL, 
	resting_since DATETIME, 
	resting_until DATETIME, 
	last_error TEXT, 
	last_error_at DATETIME, 
	last_report_at DATETIME, 
	balance TEXT, 
	balance_unit TEXT, 
	balance_at DATETIME, group_size INTEGER DEFAULT '1' NOT NULL, 
	CONSTRAINT pk_providers PRIMARY KEY (driver), 
	CONSTRAINT ck_providers_can_send CHECK (per_second > 0 AND in_flight > 0), 
	CONSTRAINT uq_providers_role UNIQUE (role)
);
INSERT INTO "providers" VALUES('twilio','gAAAAABrND_A1L2PbJivjIPRLARG0hh4129XorCt9iIHNb65InpT6X3W2tYZ8YTM7_CJRyywiVcRbFC118K4s1aoUVywi6UgfCps1WyjLi-hoTLoag13ROa-HbEvtMOBRRTm0k-tEvZlYcPAKJft0eHQ9sRHdLfmWVqQjoo8cqJBaY2SWz5aM1XoxFQ9h8NwMu0Q9aS6es-h','http://127.0.0.1:1001',50,2,'sending',0,0,0,NULL,NULL,NULL,NULL,'2026-12-29 23:18:36.992228','41.20','USD','2026-12-29 23:18:25.374079',1);
INSERT INTO "providers" VALUES('sailup','gAAAAABrND_AtUrajmA0p4zI8rtdwzBlkvtuyuOz3NHWIpCdf23_5tjeB0r_g8zzvm0-5TBUsGBSiJ6nunSai8phi1MYnqt0m9qsAGr-p6wjPfqx3hz9qM_b2QrH87ReIa64ADCWG-bXBaUMdHputHsdWqgSuo4xealOYVf10dxWeBb98n8HoFE=','http://127.0.0.1:1002',30,4,'standby',0,0,0,NULL,NULL,NULL,NULL,NULL,'820','texts','2026-12-29 23:18:25.353702',1);
CREATE TABLE purged_texts (
	id INTEGER NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER, 
	kind TEXT NOT NULL, 
	month TEXT NOT NULL, 
	paid_from TEXT, 
	state TEXT NOT NULL, 
	used_on DATE, 
	texts INTEGER NOT NULL, 
	segments INTEGER NOT NULL, 
	CONSTRAINT pk_purged_texts PRIMARY KEY (id), 
	CONSTRAINT fk_purged_texts_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
CREATE TABLE rate_windows (
	name TEXT NOT NULL, 
	ends_at DATETIME NOT NULL, 
	drawn INTEGER NOT NULL, 
	CONSTRAINT pk_rate_windows PRIMARY KEY (name)
);
INSERT INTO "rate_windows" VALUES('requests:srv_1a2c419070adc68a44952abd62abd82c831','2026-12-29 23:19:24.280546',600);
INSERT INTO "rate_windows" VALUES('requests:srv_1a2c41906bc1c426a87b2ff92bfad2c8851','2026-12-29 23:19:24.297391',600);
INSERT INTO "rate_windows" VALUES('requests:srv_1a2c41906fc4b37bd96f8a9091a3e960d55','2026-12-29 23:19:24.343790',600);
INSERT INTO "rate_windows" VALUES('payments:1','2026-12-29 23:19:25.019176',1);
INSERT INTO "rate_windows" VALUES('requests:srv_1a2c41906e2d3b19818048c9332a4acb348','2026-12-29 23:19:26.629468',600);
INSERT INTO "rate_windows" VALUES('reports','2026-12-29 23:19:36.992228',600);
CREATE TABLE receipt_count (
	id INTEGER NOT NULL, 
	issued INTEGER NOT NULL, 
	CONSTRAINT pk_receipt_count PRIMARY KEY (id)
);
INSERT INTO "receipt_count" VALUES(1,1);
CREATE TABLE second_factors (
	person_id INTEGER NOT NULL, 
	sealed_secret TEXT NOT NULL, 
	last_step INTEGER NOT NULL, 
	wrong_in_a_row INTEGER NOT NULL, 
	recovery_hashes JSON NOT NULL, 
	CONSTRAINT pk_second_factors PRIMARY KEY (person_id), 
	CONSTRAINT fk_second_factors_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
CREATE TABLE sender_names (
	id INTEGER NOT NULL, 
	provider TEXT NOT NULL, 
	organisation_id INTEGER, 
	name TEXT NOT NULL, 
	state TEXT NOT NULL, 
	reason TEXT, 
	requested_by TEXT, 
	submitted_at DATETIME, 
	decided_at DATETIME, 
	CONSTRAINT pk_sender_names PRIMARY KEY (id), 
	CONSTRAINT ck_sender_names_refusal_explained CHECK (state <> 'refused' OR reason IS NOT NULL), 
	CONSTRAINT fk_sender_names_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT uq_sender_names_organisation_id_provider_name UNIQUE (organisation_id, provider, name)
);
INSERT INTO "sender_names" VALUES(1,'twilio',NULL,'Acme','registered',NULL,NULL,NULL,'2026-12-29 23:18:24.057033');
INSERT INTO "sender_names" VALUES(2,'sailup',NULL,'Acme','registered',NULL,NULL,NULL,'2026-12-29 23:18:24.079838');
CREATE TABLE sender_requests (
	organisation_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	requested_by TEXT NOT NULL, 
	requested_at DATETIME NOT NULL, 
	CONSTRAINT pk_sender_requests PRIMARY KEY (organisation_id), 
	CONSTRAINT fk_sender_requests_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
CREATE TABLE servers (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	product_id INTEGER, 
	organisation_id INTEGER, 
	finished_text BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_servers PRIMARY KEY (id), 
	CONSTRAINT ck_servers_one_owner CHECK ((product_id IS NULL) <> (organisation_id IS NULL)), 
	CONSTRAINT fk_servers_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_servers_product_id FOREIGN KEY(product_id) REFERENCES products (id), 
	CONSTRAINT uq_servers_public_id UNIQUE (public_id)
);
INSERT INTO "servers" VALUES(1,'srv_1a2c41906bc1c426a87b2ff92bfad2c8851','A server',1,NULL,1,'2026-12-29 23:18:24.188427');
INSERT INTO "servers" VALUES(2,'srv_1a2c41906e2d3b19818048c9332a4acb348','A server',1,NULL,1,'2026-12-29 23:18:24.226638');
INSERT INTO "servers" VALUES(3,'srv_1a2c41906fc4b37bd96f8a9091a3e960d55','A server',1,NULL,1,'2026-12-29 23:18:24.252975');
INSERT INTO "servers" VALUES(4,'srv_1a2c419070adc68a44952abd62abd82c831','A server',1,NULL,1,'2026-12-29 23:18:24.266670');
CREATE TABLE sessions (
	token_hash TEXT NOT NULL, 
	person_id INTEGER NOT NULL, 
	expires_at DATETIME NOT NULL, 
	CONSTRAINT pk_sessions PRIMARY KEY (token_hash), 
	CONSTRAINT fk_sessions_person_id FOREIGN KEY(person_id) REFERENCES people (id)
);
INSERT INTO "sessions" VALUES('2230a6b4664aa0b418b92e994117694011ac760551952d81a8d3e904c0a85a5d',2,'2026-12-30 11:18:24.901391');
CREATE TABLE settings (
	id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	organisation_id INTEGER, 
	value JSON NOT NULL, 
	CONSTRAINT pk_settings PRIMARY KEY (id), 
	CONSTRAINT fk_settings_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT uq_settings_organisation_id_key UNIQUE (organisation_id, "key")
);
INSERT INTO "settings" VALUES(1,'notify.short_links',1,'true');
INSERT INTO "settings" VALUES(2,'notify.charge_texts',NULL,'true');
INSERT INTO "settings" VALUES(3,'billing.seller',NULL,'"Acme Ltd\n1 High Street, Accra"');
CREATE TABLE short_links (
	code TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_short_links PRIMARY KEY (code), 
	CONSTRAINT fk_short_links_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "short_links" VALUES('r6JjG1j1KT',1,'https://school.example/term','2026-12-29 23:18:25.292800');
CREATE TABLE sms_reports (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	provider TEXT NOT NULL, 
	provider_id TEXT NOT NULL, 
	word TEXT NOT NULL, 
	believed BOOLEAN NOT NULL, 
	outcome TEXT, 
	expired BOOLEAN NOT NULL, 
	error_code TEXT, 
	recipient TEXT, 
	reference TEXT, 
	received_at DATETIME NOT NULL, 
	message TEXT, 
	CONSTRAINT pk_sms_reports PRIMARY KEY (id), 
	CONSTRAINT uq_sms_reports_provider_id_provider_word_believed UNIQUE (provider_id, provider, word, believed), 
	CONSTRAINT uq_sms_reports_public_id UNIQUE (public_id)
);
INSERT INTO "sms_reports" VALUES(1,'rpt_1a2c41938c0970a8167d27370916edd9c2e','twilio','SM1cab46250c5243088faac111a3b9670b','delivered',1,'delivered',0,NULL,'+233244123456','msg_1a2c41938c0993c21ed2ca7cf94378e3c8d','2026-12-29 23:18:36.992228',NULL);
CREATE TABLE submissions (
	fingerprint TEXT NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_submissions PRIMARY KEY (fingerprint)
);
CREATE TABLE subscriptions (
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER NOT NULL, 
	texts_a_month INTEGER NOT NULL, 
	hosts JSON NOT NULL, 
	CONSTRAINT pk_subscriptions PRIMARY KEY (organisation_id, product_id), 
	CONSTRAINT ck_subscriptions_texts_a_month CHECK (texts_a_month >= 0), 
	CONSTRAINT fk_subscriptions_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_subscriptions_product_id FOREIGN KEY(product_id) REFERENCES products (id)
);
INSERT INTO "subscriptions" VALUES(1,1,0,'["odumase.school.example"]');
INSERT INTO "subscriptions" VALUES(2,1,0,'["odumase.school.example"]');
INSERT INTO "subscriptions" VALUES(3,1,0,'["odumase.school.example"]');
CREATE TABLE tallies (
	name TEXT NOT NULL, 
	labels TEXT NOT NULL, 
	count INTEGER NOT NULL, 
	CONSTRAINT pk_tallies PRIMARY KEY (name, labels)
);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "first", "le": "0.01"}',3);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "first", "le": "0.05"}',1);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "first", "le": "sum"}',43410);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "own account", "le": "0.05"}',1);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "own account", "le": "sum"}',33102);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "twilio", "le": "0.01"}',5);
INSERT INTO "tallies" VALUES('answer_seconds','{"provider": "twilio", "le": "sum"}',25508);
INSERT INTO "tallies" VALUES('emails','{"mailer": "first", "state": "sent"}',3);
INSERT INTO "tallies" VALUES('emails','{"mailer": "first", "state": "unknown"}',1);
INSERT INTO "tallies" VALUES('emails','{"mailer": "own account", "state": "unknown"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.add_webhook", "le": "0.025"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.add_webhook", "le": "sum"}',14743);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.put_appointment", "le": "0.1"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.put_appointment", "le": "0.5"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.put_appointment", "le": "sum"}',446581);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_balance", "le": "0.01"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_balance", "le": "sum"}',2587);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_batch", "le": "0.01"}',3);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_batch", "le": "sum"}',14457);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_email", "le": "0.01"}',6);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_email", "le": "0.025"}',3);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_email", "le": "sum"}',82166);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_notification", "le": "0.01"}',13);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_notification", "le": "0.025"}',5);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_notification", "le": "sum"}',144956);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_text", "le": "0.01"}',8);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_text", "le": "0.025"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.read_text", "le": "sum"}',49059);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_batch", "le": "0.025"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_batch", "le": "sum"}',10698);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_email", "le": "0.01"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_email", "le": "0.025"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_email", "le": "0.05"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_email", "le": "sum"}',56240);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_notification", "le": "0.01"}',2);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_notification", "le": "0.025"}',2);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_notification", "le": "0.05"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_notification", "le": "sum"}',68982);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_text", "le": "0.01"}',2);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_text", "le": "0.025"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_text", "le": "0.1"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_text", "le": "sum"}',137588);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.set_channel", "le": "0.025"}',3);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.set_channel", "le": "sum"}',37592);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.set_person", "le": "0.025"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.set_person", "le": "sum"}',13822);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.set_rule", "le": "0.025"}',2);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.set_rule", "le": "sum"}',29695);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "billing.buy", "le": "0.1"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "billing.buy", "le": "0.25"}',1);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "billing.buy", "le": "sum"}',226794);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "billing.choose_password", "le": "0.25"}',2);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "billing.choose_password", "le": "sum"}',300110);
INSERT INTO "tallies" VALUES('requests','{"route": "api.add_webhook", "status": "201"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "api.put_appointment", "status": "200"}',2);
INSERT INTO "tallies" VALUES('requests','{"route": "api.read_balance", "status": "200"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "api.read_batch", "status": "200"}',3);
INSERT INTO "tallies" VALUES('requests','{"route": "api.read_email", "status": "200"}',9);
INSERT INTO "tallies" VALUES('requests','{"route": "api.read_notification", "status": "200"}',18);
INSERT INTO "tallies" VALUES('requests','{"route": "api.read_text", "status": "200"}',9);
INSERT INTO "tallies" VALUES('requests','{"route": "api.send_batch", "status": "201"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "api.send_email", "status": "201"}',3);
INSERT INTO "tallies" VALUES('requests','{"route": "api.send_notification", "status": "201"}',5);
INSERT INTO "tallies" VALUES('requests','{"route": "api.send_text", "status": "201"}',5);
INSERT INTO "tallies" VALUES('requests','{"route": "api.set_channel", "status": "200"}',3);
INSERT INTO "tallies" VALUES('requests','{"route": "api.set_person", "status": "200"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "api.set_rule", "status": "200"}',2);
INSERT INTO "tallies" VALUES('requests','{"route": "billing.buy", "status": "200"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "billing.buy", "status": "303"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "billing.choose_password", "status": "200"}',1);
INSERT INTO "tallies" VALUES('requests','{"route": "billing.choose_password", "status": "303"}',1);
INSERT INTO "tallies" VALUES('texts','{"provider": "twilio", "state": "sent"}',1);
INSERT INTO "tallies" VALUES('texts','{"provider": "twilio", "state": "unknown"}',4);
INSERT INTO "tallies" VALUES('request_seconds','{"route": "api.send_text", "le": "0.05"}',1);
CREATE TABLE templates (
	id INTEGER NOT NULL, 
	code TEXT NOT NULL, 
	text TEXT NOT NULL, 
	secret_tokens JSON NOT NULL, 
	company_paid BOOLEAN NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_templates PRIMARY KEY (id), 
	CONSTRAINT uq_templates_code UNIQUE (code)
);
INSERT INTO "templates" VALUES(1,'sign_in_code','{code} is your {name} sign-in code for {host}. It expires in {minutes} minutes.','["code"]',1,'2026-12-29 23:18:23.815581');
INSERT INTO "templates" VALUES(2,'password_reset_code','{code} is your {name} password reset code for {host}. It expires in {minutes} minutes.','["code"]',1,'2026-12-29 23:18:23.815581');
CREATE TABLE text_totals (
	day DATE NOT NULL, 
	provider TEXT NOT NULL, 
	outcome TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	texts INTEGER NOT NULL, 
	segments INTEGER NOT NULL, 
	first_id INTEGER NOT NULL, 
	last_id INTEGER NOT NULL, 
	CONSTRAINT pk_text_totals PRIMARY KEY (day, provider, outcome, organisation_id)
);
CREATE TABLE text_totals_mark (
	id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	CONSTRAINT pk_text_totals_mark PRIMARY KEY (id)
);
INSERT INTO "text_totals_mark" VALUES(1,'2000-01-01 00:00:00.000000');
CREATE TABLE text_usage (
	organisation_id INTEGER NOT NULL, 
	day DATE NOT NULL, 
	product_id INTEGER NOT NULL, 
	company_paid BOOLEAN NOT NULL, 
	texts INTEGER NOT NULL, 
	segments INTEGER NOT NULL, 
	CONSTRAINT pk_text_usage PRIMARY KEY (organisation_id, day, product_id, company_paid), 
	CONSTRAINT fk_text_usage_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id)
);
INSERT INTO "text_usage" VALUES(1,'2026-12-29',1,0,3,3);
CREATE TABLE timed_runs (
	name TEXT NOT NULL, 
	next_at DATETIME NOT NULL, 
	CONSTRAINT pk_timed_runs PRIMARY KEY (name)
);
INSERT INTO "timed_runs" VALUES('overdue','2026-12-29 23:18:41.992228');
INSERT INTO "timed_runs" VALUES('check','2026-12-29 23:28:25.194177');
INSERT INTO "timed_runs" VALUES('purge','2026-12-30 23:18:25.197131');
INSERT INTO "timed_runs" VALUES('text_totals','2026-12-29 23:18:55.207501');
INSERT INTO "timed_runs" VALUES('alerts','2026-12-29 23:19:25.210891');
INSERT INTO "timed_runs" VALUES('console_records','2026-12-30 00:18:25.214774');
INSERT INTO "timed_runs" VALUES('reminders','2026-12-29 23:18:38.492228');
CREATE TABLE unguarded (
	id INTEGER NOT NULL, 
	CONSTRAINT pk_unguarded PRIMARY KEY (id)
);
CREATE TABLE uploads (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	organisation_id INTEGER NOT NULL, 
	product_id INTEGER, 
	template TEXT, 
	title TEXT, 
	text TEXT, 
	source TEXT NOT NULL, 
	rows JSON NOT NULL, 
	created_at DATETIME NOT NULL, 
	batch TEXT, 
	fingerprint TEXT, 
	CONSTRAINT pk_uploads PRIMARY KEY (id), 
	CONSTRAINT uq_uploads_public_id UNIQUE (public_id), 
	CONSTRAINT fk_uploads_organisation_id FOREIGN KEY(organisation_id) REFERENCES organisations (id), 
	CONSTRAINT fk_uploads_product_id FOREIGN KEY(product_id) REFERENCES products (id)
);
CREATE TABLE webhook_attempts (
	id INTEGER NOT NULL, 
	delivery_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	status INTEGER, 
	error TEXT, 
	CONSTRAINT pk_webhook_attempts PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_attempts_delivery_id FOREIGN KEY(delivery_id) REFERENCES webhook_deliveries (id)
);
INSERT INTO "webhook_attempts" VALUES(1,1,'2026-12-29 23:18:36.992228',500,'It answered 500.');
CREATE TABLE webhook_deliveries (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	endpoint_id INTEGER NOT NULL, 
	type TEXT NOT NULL, 
	body TEXT NOT NULL, 
	state TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_webhook_deliveries PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_deliveries_endpoint_id FOREIGN KEY(endpoint_id) REFERENCES webhook_endpoints (id), 
	CONSTRAINT uq_webhook_deliveries_public_id UNIQUE (public_id)
);
INSERT INTO "webhook_deliveries" VALUES(1,'evt_1a2c41938c0463efb2d2d84537091c0b414',1,'message.changed','{"type":"message.changed","timestamp":"2026-12-29T23:18:36.992228Z","data":{"organisation":"org_1a2c41906a01adca4193fc50fe00ec11d98","message":"msg_1a2c41938c0af4de98dea383e8ad6cd26ee","state":"sent","reason":null,"reference":null}}','waiting','2026-12-29 23:18:36.992228');
INSERT INTO "webhook_deliveries" VALUES(2,'evt_1a2c41938c0ade147011077342fd420f113',1,'message.changed','{"type":"message.changed","timestamp":"2026-12-29T23:18:36.992228Z","data":{"organisation":"org_1a2c41906a01adca4193fc50fe00ec11d98","message":"msg_1a2c41938c0e238ce2f71b389161b0756fe","state":"sent","reason":null,"reference":null}}','waiting','2026-12-29 23:18:36.992228');
CREATE TABLE webhook_endpoints (
	id INTEGER NOT NULL, 
	public_id TEXT NOT NULL, 
	server_id INTEGER NOT NULL, 
	url TEXT NOT NULL, 
	events JSON NOT NULL, 
	sealed_secret TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	failing_since DATETIME, 
	disabled_at DATETIME, 
	removed_at DATETIME, 
	CONSTRAINT pk_webhook_endpoints PRIMARY KEY (id), 
	CONSTRAINT fk_webhook_endpoints_server_id FOREIGN KEY(server_id) REFERENCES servers (id), 
	CONSTRAINT uq_webhook_endpoints_public_id UNIQUE (public_id)
);
INSERT INTO "webhook_endpoints" VALUES(1,'whk_1a2c419071e96ab4dc7898b162edbc1add4',4,'http://127.0.0.1:1009','["message.changed"]','gAAAAABrND_A6KXbtFacUnX-F33UhJhb4AyryA3OAXzjcOkSRwIxISNKZmyHlrvrQnF0QCMbdO0Pl9lp004ebyYJ9RaSQnOOovwVjfxUGeGLkIST1g1f7BJP-Rsj9Rnk823_wl-J_jz8qmvM2HO0byJDpkS7SFA2Lg==','2026-12-29 23:18:24.286458','2026-12-29 23:18:36.992228',NULL,NULL);
CREATE INDEX ix_audit_log_subject ON audit_log (subject);
CREATE INDEX ix_outbox_claimed ON outbox (lane) WHERE claim_token IS NOT NULL;
CREATE INDEX ix_outbox_lane_run_at ON outbox (lane, run_at);
CREATE INDEX ix_outbox_waiting ON outbox (lane, priority, group_id, run_at, id) WHERE claim_token IS NULL;
CREATE UNIQUE INDEX ix_settings_key ON settings ("key") WHERE organisation_id IS NULL;
CREATE INDEX ix_subscriptions_product_id ON subscriptions (product_id);
CREATE INDEX ix_idempotency_keys_record ON idempotency_keys (record);
CREATE INDEX ix_webhook_endpoints_server_id ON webhook_endpoints (server_id);
CREATE INDEX ix_webhook_deliveries_endpoint_id ON webhook_deliveries (endpoint_id);
CREATE INDEX ix_webhook_attempts_delivery_id ON webhook_attempts (delivery_id);
CREATE INDEX ix_ledger_organisation_id_id ON ledger (organisation_id, id);
CREATE UNIQUE INDEX uq_ledger_once_for_a_text ON ledger (message, kind);
CREATE INDEX ix_sms_reports_unmatched ON sms_reports (id) WHERE message IS NULL;
CREATE UNIQUE INDEX uq_sender_names_one_for_a_client ON sender_names (provider, organisation_id) WHERE state = 'registered';
CREATE UNIQUE INDEX uq_sender_names_one_for_the_company ON sender_names (provider) WHERE state = 'registered' AND organisation_id IS NULL;
CREATE INDEX ix_batches_organisation_id_id ON batches (organisation_id, id);
CREATE INDEX ix_batches_unfinished ON batches (due_at) WHERE finished_at IS NULL;
CREATE INDEX ix_batches_unsettled ON batches (finished_at) WHERE settled_at IS NULL;
CREATE INDEX ix_messages_batch_id_id ON messages (batch_id, id) WHERE batch_id IS NOT NULL;
CREATE INDEX ix_messages_codes ON messages (server_id, created_at) WHERE kind = 'code';
CREATE INDEX ix_messages_failed ON messages (id) WHERE state = 'failed';
CREATE INDEX ix_messages_look_up_at ON messages (look_up_at) WHERE look_up_at IS NOT NULL;
CREATE INDEX ix_messages_organisation_id_id ON messages (organisation_id, id);
CREATE INDEX ix_messages_provider_id ON messages (provider_id) WHERE provider_id IS NOT NULL;
CREATE INDEX ix_messages_reference ON messages (reference) WHERE reference IS NOT NULL;
CREATE INDEX ix_messages_unknown ON messages (handed_at) WHERE state = 'unknown';
CREATE UNIQUE INDEX uq_messages_one_successor ON messages (resend_of) WHERE resend_of IS NOT NULL;
CREATE TRIGGER messages_states BEFORE UPDATE OF state, reason ON messages FOR EACH ROW WHEN ((
    OLD.state <> NEW.state AND NOT (
        (OLD.state = 'queued' AND NEW.state IN ('sent', 'failed', 'unknown'))
        OR (OLD.state = 'sent' AND NEW.state IN ('delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'delivered', 'undelivered', 'failed'))
    )
) OR (OLD.state IN ('delivered', 'undelivered', 'failed') AND OLD.reason IS NOT NEW.reason)) BEGIN SELECT RAISE(ABORT, 'a state cannot step back, and an outcome is final'); END;
CREATE TRIGGER ledger_unedited BEFORE UPDATE ON ledger FOR EACH ROW WHEN (1 = 1) BEGIN SELECT RAISE(ABORT, 'a line cannot be edited'); END;
CREATE TRIGGER audit_log_unedited BEFORE UPDATE ON audit_log FOR EACH ROW WHEN (1 = 1) BEGIN SELECT RAISE(ABORT, 'a line cannot be edited'); END;
CREATE TRIGGER ledger_kept BEFORE DELETE ON ledger FOR EACH ROW WHEN (1 = 1) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE TRIGGER audit_log_kept BEFORE DELETE ON audit_log FOR EACH ROW WHEN (1 = 1) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE INDEX ix_block_history_address_id ON block_history (address, id);
CREATE UNIQUE INDEX uq_blocks_for_everyone ON blocks (address, channel) WHERE organisation_id IS NULL;
CREATE INDEX ix_members_email ON members (email);
CREATE INDEX ix_emails_organisation_id_id ON emails (organisation_id, id);
CREATE INDEX ix_emails_reference ON emails (reference) WHERE reference IS NOT NULL;
CREATE INDEX ix_email_recipients_address ON email_recipients (address);
CREATE INDEX ix_email_recipients_email_id ON email_recipients (email_id);
CREATE INDEX ix_email_recipients_provider_id ON email_recipients (provider_id) WHERE provider_id IS NOT NULL;
CREATE TRIGGER emails_sender_fixed BEFORE UPDATE OF public_id, organisation_id, server_id, product_id, kind, from_name, from_address ON emails FOR EACH ROW WHEN ((OLD.public_id IS NOT NEW.public_id OR OLD.organisation_id IS NOT NEW.organisation_id OR OLD.server_id IS NOT NEW.server_id OR OLD.product_id IS NOT NEW.product_id OR OLD.kind IS NOT NEW.kind OR OLD.from_name IS NOT NEW.from_name OR OLD.from_address IS NOT NEW.from_address) AND NOT (1 = 0)) BEGIN SELECT RAISE(ABORT, 'the sender cannot change'); END;
CREATE TRIGGER emails_words_fixed BEFORE UPDATE OF subject, html, text, reply_to ON emails FOR EACH ROW WHEN ((OLD.subject IS NOT NEW.subject OR OLD.html IS NOT NEW.html OR OLD.text IS NOT NEW.text OR OLD.reply_to IS NOT NEW.reply_to) AND NOT (
    NEW.erased_at IS NOT NULL AND NEW.subject = '' AND NEW.html = '' AND NEW.text = ''
    AND NEW.reply_to IS NULL
)) BEGIN SELECT RAISE(ABORT, 'the words cannot change'); END;
CREATE TRIGGER email_recipients_record_fixed BEFORE UPDATE OF public_id, email_id ON email_recipients FOR EACH ROW WHEN ((OLD.public_id IS NOT NEW.public_id OR OLD.email_id IS NOT NEW.email_id) AND NOT (1 = 0)) BEGIN SELECT RAISE(ABORT, 'the record cannot change'); END;
CREATE TRIGGER email_recipients_person_fixed BEFORE UPDATE OF address, name ON email_recipients FOR EACH ROW WHEN ((OLD.address IS NOT NEW.address OR OLD.name IS NOT NEW.name) AND NOT (NEW.address = '' AND NEW.name IS NULL)) BEGIN SELECT RAISE(ABORT, 'the person cannot change'); END;
CREATE TRIGGER email_recipients_states BEFORE UPDATE OF state ON email_recipients FOR EACH ROW WHEN (
    OLD.state <> NEW.state AND NOT (
        (OLD.state = 'queued' AND NEW.state IN ('sent', 'failed', 'unknown', 'blocked'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'bounced', 'complained'))
        OR (OLD.state = 'sent' AND NEW.state IN ('bounced', 'complained'))
    )
) BEGIN SELECT RAISE(ABORT, 'a state cannot step back, and an outcome is final'); END;
CREATE TRIGGER block_history_kept BEFORE DELETE ON block_history FOR EACH ROW WHEN (1 = 1) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE INDEX ix_sessions_person_id ON sessions (person_id);
CREATE INDEX ix_password_links_person_id ON password_links (person_id);
CREATE INDEX ix_messages_recipient ON messages (recipient) WHERE state <> 'queued';
CREATE INDEX ix_messages_correlation_id ON messages (correlation_id) WHERE state <> 'queued';
CREATE INDEX ix_messages_settled_at ON messages (settled_at) WHERE settled_at IS NOT NULL;
CREATE INDEX ix_messages_sent ON messages (id) WHERE state = 'sent';
CREATE INDEX ix_messages_undelivered ON messages (id) WHERE state = 'undelivered';
CREATE INDEX ix_emails_created_at ON emails (created_at);
CREATE INDEX ix_emails_correlation_id ON emails (correlation_id);
CREATE UNIQUE INDEX uq_ledger_once_for_a_payment ON ledger (payment) WHERE payment IS NOT NULL;
CREATE INDEX ix_payments_organisation_id_id ON payments (organisation_id, id);
CREATE INDEX ix_payments_ask_at ON payments (ask_at) WHERE ask_at IS NOT NULL;
CREATE INDEX ix_payments_for_staff ON payments (id) WHERE (state = 'open' AND gateway = 'manual') OR (state IN ('held', 'reversed') AND resolved_at IS NULL);
CREATE TRIGGER payments_fixed BEFORE UPDATE ON payments FOR EACH ROW WHEN (OLD.public_id IS NOT NEW.public_id OR OLD.reference IS NOT NEW.reference OR OLD.organisation_id IS NOT NEW.organisation_id OR OLD.gateway IS NOT NEW.gateway OR OLD.credits IS NOT NEW.credits OR OLD.price IS NOT NEW.price OR OLD.currency IS NOT NEW.currency) BEGIN SELECT RAISE(ABORT, 'the terms of a payment cannot change'); END;
CREATE TRIGGER payments_receipt BEFORE UPDATE ON payments FOR EACH ROW WHEN (OLD.receipt_number IS NOT NULL AND (OLD.receipt_number IS NOT NEW.receipt_number OR OLD.paid_at IS NOT NEW.paid_at OR OLD.paid_amount IS NOT NEW.paid_amount OR OLD.seller IS NOT NEW.seller OR OLD.sold_to IS NOT NEW.sold_to)) BEGIN SELECT RAISE(ABORT, 'a receipt cannot change'); END;
CREATE TRIGGER payments_reversed BEFORE UPDATE ON payments FOR EACH ROW WHEN (OLD.state = 'reversed' AND NEW.state <> 'reversed') BEGIN SELECT RAISE(ABORT, 'a reversal is final'); END;
CREATE TRIGGER payments_kept BEFORE DELETE ON payments FOR EACH ROW WHEN (1 = 1) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE INDEX ix_inbox_items_inbox_id_id ON inbox_items (inbox_id, id);
CREATE INDEX ix_inbox_items_unread ON inbox_items (inbox_id, id) WHERE read_at IS NULL;
CREATE INDEX ix_notifications_organisation_id_product_id_id ON notifications (organisation_id, product_id, id);
CREATE INDEX ix_notifications_correlation_id ON notifications (correlation_id);
CREATE INDEX ix_notifications_reference_organisation_id_product_id ON notifications (reference, organisation_id, product_id) WHERE reference IS NOT NULL;
CREATE INDEX ix_notifications_about_id_organisation_id ON notifications (about_id, organisation_id) WHERE about_id IS NOT NULL;
CREATE INDEX ix_deliveries_notification_id_id ON deliveries (notification_id, id);
CREATE INDEX ix_deliveries_queued ON deliveries (notification_id, begun, id) WHERE state = 'queued';
CREATE INDEX ix_deliveries_provider_id ON deliveries (provider_id) WHERE provider_id IS NOT NULL;
CREATE INDEX ix_delivery_attempts_delivery_id ON delivery_attempts (delivery_id);
CREATE TRIGGER deliveries_states BEFORE UPDATE OF state ON deliveries FOR EACH ROW WHEN (
    OLD.state <> NEW.state AND NOT (
        OLD.state = 'queued'
        OR (OLD.state = 'sent' AND NEW.state IN ('delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'unknown' AND NEW.state IN ('sent', 'delivered', 'undelivered', 'failed'))
        OR (OLD.state = 'failed' AND NEW.state = 'queued')
    )
) BEGIN SELECT RAISE(ABORT, 'a delivery that may have left cannot wait again, and an outcome is final'); END;
CREATE INDEX ix_appointments_organisation_id_product_id_starts_at ON appointments (organisation_id, product_id, starts_at);
CREATE INDEX ix_appointments_look_at ON appointments (look_at) WHERE look_at IS NOT NULL;
CREATE INDEX ix_appointment_changes_appointment_id ON appointment_changes (appointment_id);
CREATE INDEX ix_mail_events_received_at ON mail_events (received_at);
CREATE TRIGGER messages_kept BEFORE DELETE ON messages FOR EACH ROW WHEN (NOT EXISTS (SELECT 1 FROM unguarded)) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE TRIGGER emails_kept BEFORE DELETE ON emails FOR EACH ROW WHEN (NOT EXISTS (SELECT 1 FROM unguarded)) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE TRIGGER email_recipients_kept BEFORE DELETE ON email_recipients FOR EACH ROW WHEN (NOT EXISTS (SELECT 1 FROM unguarded)) BEGIN SELECT RAISE(ABORT, 'a record cannot be deleted'); END;
CREATE TRIGGER messages_fixed BEFORE UPDATE OF public_id, organisation_id, server_id, product_id, batch_id, kind, resend_of, segments, month, paid_from, recipient, text ON messages FOR EACH ROW WHEN (OLD.public_id IS NOT NEW.public_id OR OLD.organisation_id IS NOT NEW.organisation_id OR OLD.server_id IS NOT NEW.server_id OR OLD.product_id IS NOT NEW.product_id OR OLD.batch_id IS NOT NEW.batch_id OR OLD.kind IS NOT NEW.kind OR OLD.resend_of IS NOT NEW.resend_of OR OLD.segments IS NOT NEW.segments OR OLD.month IS NOT NEW.month OR OLD.paid_from IS NOT NEW.paid_from OR ((OLD.recipient IS NOT NEW.recipient OR OLD.text IS NOT NEW.text) AND NOT (NEW.recipient = '' AND NEW.text = '' AND EXISTS (SELECT 1 FROM unguarded)))) BEGIN SELECT RAISE(ABORT, 'the words, recipient and charge of a text cannot change'); END;
CREATE TRIGGER block_history_unedited BEFORE UPDATE ON block_history FOR EACH ROW WHEN (OLD.at IS NOT NEW.at OR OLD.actor IS NOT NEW.actor OR OLD.action IS NOT NEW.action OR OLD.channel IS NOT NEW.channel OR OLD.organisation_id IS NOT NEW.organisation_id OR OLD.cause IS NOT NEW.cause OR OLD.reason IS NOT NEW.reason OR OLD.email IS NOT NEW.email OR NOT (NEW.detail IS NULL AND NEW.address IN ('', OLD.address) AND EXISTS (SELECT 1 FROM unguarded))) BEGIN SELECT RAISE(ABORT, 'a line cannot be edited'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('mailers',2);
INSERT INTO "sqlite_sequence" VALUES('messages',16);
INSERT INTO "sqlite_sequence" VALUES('emails',12);
INSERT INTO "sqlite_sequence" VALUES('notifications',12);
INSERT INTO "sqlite_sequence" VALUES('deliveries',16);
COMMIT;
