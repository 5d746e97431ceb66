CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO customers VALUES (1, 'Ann'), (2, 'Bo'), (3, NULL);
CREATE TABLE notes (note TEXT);
INSERT INTO notes VALUES ('from shop');
