list "datatier_s3_bucket" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_s3_bucket_policy" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_s3_bucket_lifecycle" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_s3_bucket_cors" "all" {
  provider = datatier
  limit    = 10000
}

# Each object is read whole, so list only those that are configuration.
list "datatier_s3_object" "config" {
  provider = datatier
  limit    = 10000

  config {
    prefix = "config/"
  }
}
