# Whatever is not written here, nobody but an owner has in this database.
resource "datatier_postgresql_access_policy" "shop" {
  database = "shop"
  creators = ["shop_owner"] # What it creates later gets the same privileges.

  grant {
    role                = "shop_api"
    database_privileges = ["CONNECT"]
    schemas             = ["sales", "stock"]
    schema_privileges   = ["USAGE"]
    table_privileges    = ["SELECT", "INSERT", "UPDATE", "DELETE"]
    sequence_privileges = ["USAGE"]
    routine_privileges  = ["EXECUTE"]
  }

  grant {
    role                = "shop_readers"
    database_privileges = ["CONNECT"]
    schemas             = ["sales"]
    schema_privileges   = ["USAGE"]
    table_privileges    = ["SELECT"]
    except              = ["cards"]
  }

  # Blocks add up: the readers see two columns of that table.
  grant {
    role             = "shop_readers"
    schemas          = ["sales"]
    objects          = ["cards"]
    columns          = ["id", "expires_on"]
    table_privileges = ["SELECT"]
  }
}
