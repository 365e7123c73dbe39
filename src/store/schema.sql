CREATE TABLE events(seq INTEGER PRIMARY KEY, id BLOB NOT NULL UNIQUE, time INT NOT NULL,
 kind TEXT NOT NULL, lane INT NOT NULL, host TEXT NOT NULL, origin INT NOT NULL, place INT NOT NULL,
 session TEXT, agent TEXT, prompt TEXT, head TEXT, cycle INT NOT NULL, fingerprint INT);
CREATE INDEX events_by_session ON events(session);
CREATE INDEX events_by_place ON events(place, lane, time);
CREATE TABLE texts(seq INTEGER PRIMARY KEY, data TEXT NOT NULL);
CREATE TRIGGER events_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER events_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER texts_update BEFORE UPDATE ON texts BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER texts_delete BEFORE DELETE ON texts BEGIN SELECT RAISE(ABORT, 'append-only'); END;

-- Derived from the events.
CREATE TABLE sessions(id TEXT PRIMARY KEY, place INT, last INT, state TEXT) WITHOUT ROWID;
CREATE INDEX sessions_by_place ON sessions(place, last);
CREATE TABLE places(id INTEGER PRIMARY KEY, project INT, cycle INT, top_stamp INT, evidence TEXT);
CREATE INDEX places_by_project ON places(project);
