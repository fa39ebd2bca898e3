# <vhost>
terraform import datatier_rabbitmq_access_policy.billing 'billing'
