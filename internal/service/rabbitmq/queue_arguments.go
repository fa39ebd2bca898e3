package rabbitmq

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

// queueArguments is a table in which x-queue-type is not compared: it is another
// way to write the type attribute, and the plan shows a change there.
type queueArguments = semantic.Value[queueArgumentsRule]

type queueArgumentsRule struct{}

func (queueArgumentsRule) Canonical(text string) (string, error) {
	arguments, err := parseTable(text)
	if err != nil {
		return "", err
	}
	known := []string{rabbitmq.QueueClassic, rabbitmq.QueueQuorum, rabbitmq.QueueStream}
	if raw, ok := arguments[rabbitmq.ArgumentQueueType]; ok &&
		!slices.Contains(known, typeInArguments(semantic.New[queueArgumentsRule](text))) {
		return "", fmt.Errorf("%s is %s, and must be one of %q", rabbitmq.ArgumentQueueType, raw, known)
	}
	delete(arguments, rabbitmq.ArgumentQueueType)
	return arguments.String(), nil
}

// typeInArguments is empty if the arguments give no type.
func typeInArguments(arguments queueArguments) string {
	var queueType string
	if json.Unmarshal(expandTable(arguments)[rabbitmq.ArgumentQueueType], &queueType) != nil {
		return ""
	}
	return strings.ToLower(queueType)
}

// typeFromArguments plans a queue's type from its arguments.
type typeFromArguments struct{}

var _ planmodifier.String = typeFromArguments{}

func (typeFromArguments) Description(context.Context) string {
	return "Follows " + rabbitmq.ArgumentQueueType + " in the arguments."
}

func (m typeFromArguments) MarkdownDescription(ctx context.Context) string { return m.Description(ctx) }

func (typeFromArguments) PlanModifyString(
	ctx context.Context, req planmodifier.StringRequest, resp *planmodifier.StringResponse,
) {
	var arguments queueArguments
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root(attrArguments), &arguments)...)
	if queueType := typeInArguments(arguments); queueType != "" && req.ConfigValue.IsNull() {
		resp.PlanValue = types.StringValue(queueType)
	}
}
