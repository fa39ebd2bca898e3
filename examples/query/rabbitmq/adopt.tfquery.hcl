list "datatier_rabbitmq_vhost" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_user" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_permission" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_topic_permission" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_exchange" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_queue" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_binding" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_policy" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_operator_policy" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_federation_upstream" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_shovel" "all" {
  provider = datatier
  limit    = 10000
}

list "datatier_rabbitmq_global_parameter" "all" {
  provider = datatier
  limit    = 10000
}
