/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `_wharf_state` (
  `name` varchar(250) COLLATE utf8mb4_0900_bin NOT NULL,
  `part` int NOT NULL,
  `fence` varchar(16) COLLATE utf8mb4_0900_bin NOT NULL,
  `body` mediumtext COLLATE utf8mb4_0900_bin NOT NULL,
  PRIMARY KEY (`name`,`part`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `_wharf_state` VALUES ('by_changes-fdaf8f3f4ffc383c',0,'5e8bd1a74dc4e353','{\"format\":1,\"table\":\"by_changes\",\"source\":\"/srv/files/shop.db orders\",\"saved_at\":1799417051260376,\"witness\":{\"rows\":4},\"record\":\"95dc6fa03e7cfe4a\"}'),('by_id-ea1854ce7309fa53',0,'ec60fa409c83adae','{\"format\":1,\"table\":\"by_id\",\"source\":\"/srv/files/shop.db orders\",\"saved_at\":1799417050495170,\"witness\":{\"rows\":1,\"column\":\"id\",\"axis\":\"number\",\"least\":\"5\"},\"column\":\"id\",\"axis\":\"number\",\"value\":\"5\",\"hashed_columns\":[\"id\"],\"hashes_key\":true,\"files_behind\":\"AA==\",\"files_at_floor\":\"AA==\",\"window\":\"AQABvjSdyzrjDQMBAAFxo2nt6x/tQgIAAXNWmm6oHC8HAQABN8eOplDOzFk=\"}'),('by_time-dd392ff02cbb74d8',0,'018e800105c45d3c','{\"format\":1,\"table\":\"by_time\",\"source\":\"/srv/files/shop.db orders\",\"saved_at\":1799417050960818,\"witness\":{\"rows\":1,\"column\":\"at\",\"axis\":\"local_time\",\"least\":\"2025-03-01 12:30:00.250\"},\"column\":\"at\",\"axis\":\"local_time\",\"value\":\"2025-03-01 12:30:00.250\",\"hashed_columns\":[\"id\"],\"hashes_key\":true,\"files_behind\":\"AA==\",\"files_at_floor\":\"AA==\",\"window\":\"oLWLvgYAAb40ncs64w0DkBwAAnNWmm6oHC8HcaNp7esf7UKYKoDlmncBN8eOplDOzFk=\"}');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `by_changes` (
  `id` bigint NOT NULL,
  `total` decimal(12,2) DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `note` longtext COLLATE utf8mb4_0900_bin,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `by_changes` VALUES (1,10.50,'2025-03-01 10:00:00.000000','süß'),(2,0.01,'2025-03-01 11:00:00.000000',NULL),(4,7.00,'2025-03-01 11:00:00.000000','a \"b\"'),(5,99.99,'2025-03-01 12:30:00.250000','');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `by_id` (
  `id` bigint NOT NULL,
  `total` decimal(12,2) DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `note` longtext COLLATE utf8mb4_0900_bin
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `by_id` VALUES (1,10.50,'2025-03-01 10:00:00.000000','süß'),(2,0.01,'2025-03-01 11:00:00.000000',NULL),(4,7.00,'2025-03-01 11:00:00.000000','a \"b\"'),(5,99.99,'2025-03-01 12:30:00.250000','');
/*!40101 SET @saved_cs_client     = @@character_set_client */;
/*!50503 SET character_set_client = utf8mb4 */;
CREATE TABLE `by_time` (
  `id` bigint NOT NULL,
  `total` decimal(12,2) DEFAULT NULL,
  `at` datetime(6) DEFAULT NULL,
  `note` longtext COLLATE utf8mb4_0900_bin
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_0900_bin ROW_FORMAT=DYNAMIC;
/*!40101 SET character_set_client = @saved_cs_client */;
INSERT INTO `by_time` VALUES (1,10.50,'2025-03-01 10:00:00.000000','süß'),(2,0.01,'2025-03-01 11:00:00.000000',NULL),(4,7.00,'2025-03-01 11:00:00.000000','a \"b\"'),(5,99.99,'2025-03-01 12:30:00.250000','');
