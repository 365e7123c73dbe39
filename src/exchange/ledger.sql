-- An id is a minute since 1970. A session has a second only if its first was taken in some folder.
CREATE TABLE ids(id INTEGER PRIMARY KEY, session TEXT NOT NULL, is_second INT NOT NULL);
CREATE INDEX ids_by_session ON ids(session, is_second);
CREATE TABLE targets(id INTEGER PRIMARY KEY, path BLOB UNIQUE, is_folder INT, is_kept INT);
-- The session is null for someone else's delta.
CREATE TABLE deltas(target INT, id INT, session TEXT, stamp INT, PRIMARY KEY(target, id)) WITHOUT ROWID;
CREATE INDEX deltas_by_session ON deltas(target, session);
CREATE TABLE touches(target INT, id INT, path INT, start INT, PRIMARY KEY(target, id, path)) WITHOUT ROWID;
CREATE INDEX touches_by_path ON touches(target, path, start);
CREATE TABLE links(target INT, id INT, earlier INT, PRIMARY KEY(target, id, earlier)) WITHOUT ROWID;
CREATE INDEX links_by_earlier ON links(target, earlier);
PRAGMA user_version=1;
