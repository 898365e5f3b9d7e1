// An SMSC on loopback. The npm package `smpp` frames, decodes and encodes every PDU.
// smsc.py drives it, with one line of JSON for each call on stdin and for each result on stdout.
"use strict";

const readline = require("node:readline");
const smpp = require("smpp");

const STATES = { ENROUTE: 1, DELIVRD: 2, EXPIRED: 3, DELETED: 4, UNDELIV: 5, ACCEPTD: 6, UNKNOWN: 7, REJECTD: 8 };
const TAKES_THE_TEXT = new Set(["accept", "early_receipt", "no_receipt", "undelivered", "silent", "drop"]);

// Keep the validity period as it was written, and a text's octets beside its words.
const { validity_period, short_message } = smpp.commands.submit_sm.params;
delete validity_period.filter;
short_message.filter = {
  decode(octets) {
    return { octets, ...smpp.filters.message.decode.call(this, octets) };
  },
};

const settings = {};
const script = [];
const counts = { most_bound: 0, unbinds: 0, enquire_links: 0, open: 0, most_open: 0, acknowledged: 0, last_acknowledged_at: null };
const bound = new Set();
const kept = new Set(); // each deliver_sm that has not yet been answered with status 0
const submits = [];
const events = []; // what smsc.py has not yet been told
let held = null; // while holding, the answers that wait
let binds = 0;
let deliveries = 0;

const now = () => Number(process.hrtime.bigint()) / 1e9; // the clock of Python's time.monotonic
const after = (seconds, action) => (seconds ? setTimeout(action, seconds * 1000) : action());
const written = (id, base) => (base === "hex" ? id.toString(16).toUpperCase() : String(id));
const note = (kind, fields) => events.push([kind, fields]);

function serve(session) {
  session.open = 0;
  session.socket.setNoDelay(true);
  session.on("error", () => cut(session));
  session.on("close", () => cut(session));
  session.on("bind_transceiver", (pdu) => bind(session, pdu));
  session.on("submit_sm", (pdu) => submit(session, pdu));
  session.on("enquire_link", (pdu) => {
    counts.enquire_links++;
    if (!settings.ignores_enquire_link) session.send(pdu.response());
  });
  session.on("unbind", (pdu) => {
    counts.unbinds++;
    if (settings.ignores_unbind) return;
    bound.delete(session);
    session.send(pdu.response());
  });
  session.on("pdu", (pdu) => {
    if (pdu.isResponse() && pdu.command !== "deliver_sm_resp") note("answer", [pdu.command, pdu.command_status]);
  });
}

function cut(session) {
  bound.delete(session);
  counts.open -= session.open;
  session.open = 0;
  session.pause(); // or it would go on to take the submits that it has already read
  session.destroy();
}

function bind(session, pdu) {
  const { system_id, password, system_type, interface_version, addr_ton, addr_npi, address_range } = pdu;
  const status = bindStatus(pdu);
  note("bind", { system_id, password, system_type, interface_version, addr_ton, addr_npi, address_range, status, at: now() });
  session.bind = binds++;
  if (status === null) return;
  session.send(pdu.response({ command_status: status, system_id: "standin" }));
  if (status) return;
  bound.add(session);
  counts.most_bound = Math.max(counts.most_bound, bound.size);
  for (const delivery of kept) if (!bound.has(delivery.session)) offer(delivery);
}

function bindStatus(pdu) {
  if (pdu.system_id !== settings.system_id) return smpp.ESME_RINVSYSID;
  if (pdu.password !== settings.password) return smpp.ESME_RINVPASWD;
  return settings.one_bind_only && bound.size ? smpp.ESME_RALYBND : settings.bind_status;
}

function submit(session, pdu) {
  const behaviour = bound.has(session) ? (script.shift() ?? settings.usual) : smpp.ESME_RINVBNDSTS;
  const id = TAKES_THE_TEXT.has(behaviour) ? settings.next_id++ : null;
  const seen = describe(pdu, id, session);
  submits.push({ id, to: seen.to, sender: seen.sender });
  note("submit", seen);
  session.open++;
  counts.most_open = Math.max(counts.most_open, ++counts.open);

  const receipt = () => calls.receipt(seen.index, behaviour === "undelivered" ? { state: "UNDELIV" } : {});
  const finish = () => {
    if (behaviour === "early_receipt") receipt();
    answer(session, pdu, behaviour, seen);
    const isOwed = seen.taken && pdu.registered_delivery & 1 && !["early_receipt", "no_receipt"].includes(behaviour);
    if (isOwed && settings.receipts_after !== null) after(settings.receipts_after, receipt);
  };
  after(settings.delay, () => (held ? held.push(finish) : finish()));
}

function describe(pdu, id, session) {
  const { octets, message, udh = [] } = pdu.short_message;
  const [reference, total, number] = udh.find((element) => element[0] === 0)?.subarray(2) ?? [null, 1, 1];
  const { service_type, esm_class, data_coding, validity_period, registered_delivery } = pdu;
  return {
    index: submits.length, bind: session.bind ?? null, at: now(),
    taken: id !== null, id: id === null ? null : written(id, settings.answer_ids),
    to: pdu.destination_addr, to_ton: pdu.dest_addr_ton, to_npi: pdu.dest_addr_npi,
    sender: pdu.source_addr, sender_ton: pdu.source_addr_ton, sender_npi: pdu.source_addr_npi,
    service_type, esm_class, data_coding, validity_period, registered_delivery,
    reference, total, number, words: String(message), octets: octets.toString("hex"),
  };
}

function answer(session, pdu, behaviour, seen) {
  if (behaviour === "silent" || !session.socket.writable) return;
  if (behaviour === "drop") return cut(session);
  session.open--;
  counts.open--;
  note("answered", seen.index);
  if (behaviour === "nack") {
    session.generic_nack({ sequence_number: pdu.sequence_number, command_status: smpp.ESME_RINVCMDID });
  } else {
    session.send(pdu.response(seen.taken ? { message_id: seen.id } : { command_status: behaviour }));
  }
}

function deliver(fields, submit = null, state = null) {
  const delivery = { index: deliveries++, fields };
  note("delivery", { submit, state });
  kept.add(delivery);
  offer(delivery);
  return delivery.index;
}

function offer(delivery) {
  delivery.session = [...bound].at(-1);
  delivery.session?.deliver_sm(delivery.fields, ({ command_status }) => {
    note("status", [delivery.index, command_status]);
    if (command_status !== 0 || !kept.delete(delivery)) return;
    counts.acknowledged++;
    counts.last_acknowledged_at = now();
  });
}

const addressed = (from, to) => ({ source_addr_ton: 1, source_addr_npi: 1, source_addr: from, destination_addr: to });

const calls = {
  listen(tls) {
    const server = smpp.createServer(tls, serve);
    return new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(server.address().port)));
  },
  news: () => events.splice(0),
  counts: () => ({ ...counts, requests: submits.length, bound: bound.size, held: held?.length ?? 0, kept: kept.size }),
  get: (name) => settings[name],
  set: (changes) => void Object.assign(settings, changes),
  script: (behaviours) => behaviours.forEach((each) => script.push(each)),
  hold: () => void (held ??= []),
  release(reverse) {
    const waiting = held ?? [];
    held = null;
    (reverse ? waiting.reverse() : waiting).forEach((finish) => finish());
  },
  cut() {
    const { open } = counts;
    bound.forEach(cut);
    return open;
  },
  enquire_link: () => bound.forEach((session) => session.enquire_link()),
  unbind: () => bound.forEach((session) => session.unbind(() => cut(session))),
  write: (hex) => bound.forEach((session) => session.socket.write(Buffer.from(hex, "hex"))),

  receipt(index, { state = "DELIVRD", form = settings.receipt_form, error = "000" }) {
    const { id, to, sender } = submits[index];
    const name = written(id, settings.receipt_ids);
    const date = new Date().toISOString().replace(/\D/g, "").slice(2, 12);
    const text = `id:${name} sub:001 dlvrd:00${+(state === "DELIVRD")} submit date:${date} done date:${date} stat:${state} err:${error} text:`;
    return deliver({
      ...addressed(to, sender), esm_class: 4, data_coding: 0,
      ...(form !== "tlvs" && { short_message: Buffer.from(text) }),
      ...(form !== "text" && { receipted_message_id: name, message_state: STATES[state] }),
    }, index, state);
  },

  reply(from, to, pieces, { data_coding, joined_by, reference, in_payload, order }) {
    return order.map((number) => {
      const fields = { ...addressed(from, to), data_coding };
      const text = { message: pieces[number - 1] };
      const place = [pieces.length, number];
      if (joined_by === "udh") text.udh = Buffer.from([5, 0, 3, reference, ...place]);
      if (joined_by === "udh16") text.udh = Buffer.from([6, 8, 4, reference >> 8, reference, ...place]);
      if (joined_by === "sar") [fields.sar_msg_ref_num, fields.sar_total_segments, fields.sar_segment_seqnum] = [reference, ...place];
      const octets = Buffer.from(smpp.filters.message.encode.call({ data_coding }, text));
      return deliver({ ...fields, esm_class: text.udh ? 0x40 : 0, [in_payload ? "message_payload" : "short_message"]: octets });
    });
  },

  deliver: (fields, hex) => deliver({ data_coding: 0, ...fields, short_message: Buffer.from(hex, "hex") }),
};

readline
  .createInterface({ input: process.stdin })
  .on("line", async (line) => {
    const [name, ...parameters] = JSON.parse(line);
    process.stdout.write(JSON.stringify((await calls[name](...parameters)) ?? null) + "\n");
  })
  .on("close", () => process.exit()); // the parent has gone, however it ended
