# Whatever is not written here, nobody has on this database or in it.
resource "datatier_mysql_access_policy" "shop" {
  database = "shop"

  grant {
    user       = "shop_app"
    privileges = ["SELECT", "INSERT"]
  }

  # Blocks add up.
  grant {
    user       = "shop_app"
    procedures = ["refund"]
    privileges = ["EXECUTE"]
  }

  grant {
    role       = "reporting"
    except     = ["cards"]
    privileges = ["SELECT"]
  }

  grant {
    role       = "reporting"
    tables     = ["cards"]
    privileges = ["SELECT (id, expires)"]
  }
}
