-- The source of shop.sqlite. Prices are in won. Only a paid order counts as a sale.
CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, genre TEXT NOT NULL, price INTEGER NOT NULL);
CREATE TABLE orders (
  id INTEGER PRIMARY KEY,
  book_id INTEGER NOT NULL REFERENCES books,
  quantity INTEGER NOT NULL,
  city TEXT NOT NULL,
  month TEXT NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('paid', 'refunded', 'cancelled'))
);

INSERT INTO books VALUES
  (1, 'The Salt Road', 'novel', 16800),
  (2, 'Winter Ferry', 'novel', 14500),
  (3, '여름의 문장', 'novel', 15200),
  (4, 'Small Engines', 'science', 22000),
  (5, '별을 재는 법', 'science', 19800),
  (6, 'Tides Explained', 'science', 24500),
  (7, 'Island Buses', 'travel', 17500),
  (8, '골목 지도', 'travel', 13900),
  (9, 'Ten Night Trains', 'travel', 18900),
  (10, 'A Quiet Harbour', 'novel', 12900);

INSERT INTO orders VALUES
  (1, 6, 1, 'Daegu', '01', 'paid'), (2, 2, 3, 'Seoul', '01', 'refunded'),
  (3, 10, 1, 'Seoul', '01', 'paid'), (4, 2, 2, 'Daegu', '01', 'paid'),
  (5, 4, 1, 'Daegu', '01', 'paid'), (6, 10, 1, 'Seoul', '01', 'paid'),
  (7, 10, 3, 'Daegu', '01', 'paid'), (8, 4, 1, 'Seoul', '01', 'paid'),
  (9, 7, 1, 'Seoul', '01', 'paid'), (10, 9, 5, 'Seoul', '01', 'paid'),
  (11, 10, 3, 'Seoul', '01', 'refunded'), (12, 2, 3, 'Seoul', '01', 'paid'),
  (13, 10, 1, 'Daegu', '01', 'refunded'), (14, 6, 2, 'Daegu', '01', 'refunded'),
  (15, 5, 1, 'Seoul', '01', 'paid'), (16, 2, 3, 'Busan', '01', 'cancelled'),
  (17, 6, 5, 'Daegu', '01', 'paid'), (18, 10, 1, 'Seoul', '01', 'refunded'),
  (19, 3, 2, 'Seoul', '01', 'cancelled'), (20, 7, 1, 'Seoul', '01', 'refunded'),
  (21, 6, 5, 'Busan', '02', 'cancelled'), (22, 10, 2, 'Seoul', '02', 'paid'),
  (23, 5, 2, 'Seoul', '02', 'paid'), (24, 5, 5, 'Daegu', '02', 'paid'),
  (25, 7, 5, 'Busan', '02', 'paid'), (26, 8, 2, 'Seoul', '02', 'paid'),
  (27, 8, 1, 'Seoul', '02', 'paid'), (28, 3, 5, 'Seoul', '02', 'refunded'),
  (29, 7, 2, 'Seoul', '02', 'paid'), (30, 8, 2, 'Busan', '02', 'paid'),
  (31, 7, 3, 'Busan', '02', 'refunded'), (32, 6, 5, 'Daegu', '02', 'paid'),
  (33, 3, 1, 'Seoul', '02', 'paid'), (34, 4, 5, 'Seoul', '02', 'paid'),
  (35, 8, 3, 'Seoul', '02', 'paid'), (36, 5, 1, 'Seoul', '02', 'refunded'),
  (37, 9, 2, 'Busan', '02', 'paid'), (38, 9, 3, 'Seoul', '02', 'cancelled'),
  (39, 9, 2, 'Daegu', '02', 'refunded'), (40, 7, 1, 'Daegu', '02', 'refunded'),
  (41, 1, 1, 'Seoul', '03', 'paid'), (42, 8, 1, 'Seoul', '03', 'refunded'),
  (43, 10, 1, 'Seoul', '03', 'paid'), (44, 10, 1, 'Seoul', '03', 'refunded'),
  (45, 10, 1, 'Seoul', '03', 'paid'), (46, 10, 2, 'Seoul', '03', 'paid'),
  (47, 6, 3, 'Busan', '03', 'cancelled'), (48, 2, 1, 'Daegu', '03', 'cancelled'),
  (49, 8, 2, 'Busan', '03', 'paid'), (50, 3, 1, 'Busan', '03', 'paid'),
  (51, 8, 5, 'Seoul', '03', 'paid'), (52, 4, 3, 'Busan', '03', 'paid'),
  (53, 9, 1, 'Busan', '03', 'paid'), (54, 5, 3, 'Busan', '03', 'paid'),
  (55, 6, 1, 'Busan', '03', 'paid'), (56, 10, 1, 'Seoul', '03', 'refunded'),
  (57, 4, 1, 'Daegu', '03', 'refunded'), (58, 1, 1, 'Busan', '03', 'cancelled'),
  (59, 5, 1, 'Busan', '03', 'cancelled'), (60, 6, 2, 'Seoul', '03', 'paid');
