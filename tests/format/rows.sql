-- What the kept data folder holds: a checkpoint, and a log after it.

INSERT INTO accounts VALUES (1, 'ada', 1), (2, 'bo', 1), (3, 'cy', 2), (4, 'di', 3);
INSERT INTO rates VALUES ('view', 1, '2024-01-01 09:00'), ('buy', 10, '2024-01-01 09:00'), ('buy', 11, '2024-01-01 10:05');
INSERT INTO samples VALUES (true, -2, 9007199254740993, 1.5, 0.1, 123456789012345678901234.5600,
  'a text that is too long to be inline: é', '\x00ff', '2024-02-29', '23:59:59.5', '2024-01-01 10:00+02',
  '1 month 2 days 3 seconds', '00112233-4455-6677-8899-aabbccddeeff', '{"k": [1, null]}', '{1,NULL,3}');
INSERT INTO samples (b) VALUES (NULL);
INSERT INTO events VALUES
  (1, 1, 'view', 1.00, '{a,b}', '2024-01-01 10:00'),
  (2, 2, 'view', 2.50, '{}', '2024-01-01 10:01'),
  (3, 1, 'buy', 30.00, '{b}', '2024-01-01 10:02'),
  (4, 3, 'buy', 4.25, NULL, '2024-01-01 10:06'),
  (5, 2, 'view', NULL, '{c}', '2024-01-01 10:07'),
  (6, 1, 'view', 6.00, NULL, '2024-01-01 10:08');
INSERT INTO bulk SELECT 2 * i FROM generate_series(0, 1499) i;
INSERT INTO lots VALUES (1, '2024-01-01 10:00', '2024-01-01 10:12');
INSERT INTO bids SELECT i % 5, i, 'n' || i % 20, TIMESTAMP '2024-01-01 10:00' + i * INTERVAL '1 second' FROM generate_series(1, 200) i;
INSERT INTO bids SELECT i % 5, i, 'n' || i % 20, TIMESTAMP '2024-01-01 10:00' + i * INTERVAL '1 second' FROM generate_series(201, 500) i;
CHECKPOINT;

UPDATE accounts SET name = 'ava', tier = 2 WHERE id = 1;
DELETE FROM accounts WHERE id = 4;
ALTER TABLE accounts ADD COLUMN region TEXT DEFAULT 'north';
INSERT INTO rates VALUES ('view', 2, '2024-01-01 10:09');
INSERT INTO events VALUES (7, 5, 'view', 7.00, '{a}', '2024-01-01 10:09'), (8, 1, 'view', 8.00, NULL, '2024-01-01 10:11');
INSERT INTO events VALUES (9, 1, 'view', 9.00, NULL, '2024-01-01 09:00');
CREATE VIEW late_rows AS SELECT id FROM events_late;
