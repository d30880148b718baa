# A network as people write it without kc: counted, keyed, and with other names and tags.
provider "aws" {
  region = "us-east-2"
}

locals {
  zones = ["us-east-2a", "us-east-2b"]
}

resource "aws_vpc" "main" {
  cidr_block = "10.20.0.0/16"
  tags       = { Name = "by-hand" }
}

resource "aws_internet_gateway" "main" {
  vpc_id = aws_vpc.main.id
}

resource "aws_subnet" "inside" {
  count             = 2
  vpc_id            = aws_vpc.main.id
  availability_zone = local.zones[count.index]
  cidr_block        = cidrsubnet(aws_vpc.main.cidr_block, 4, count.index + 1)
}

resource "aws_subnet" "outside" {
  for_each          = { "us-east-2a" = "10.20.0.0/24" }
  vpc_id            = aws_vpc.main.id
  availability_zone = each.key
  cidr_block        = each.value
}

resource "aws_eip" "egress" {
  domain = "vpc"
}

resource "aws_nat_gateway" "main" {
  allocation_id = aws_eip.egress.id
  subnet_id     = aws_subnet.outside["us-east-2a"].id
}

resource "aws_route_table" "outside" {
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "internet" {
  route_table_id         = aws_route_table.outside.id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.main.id
}

resource "aws_route_table_association" "outside" {
  for_each       = aws_subnet.outside
  subnet_id      = each.value.id
  route_table_id = aws_route_table.outside.id
}

resource "aws_route_table" "inside" {
  count  = 2
  vpc_id = aws_vpc.main.id
}

resource "aws_route" "egress" {
  count                  = 2
  route_table_id         = aws_route_table.inside[count.index].id
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = aws_nat_gateway.main.id
}

resource "aws_route_table_association" "inside" {
  count          = 2
  subnet_id      = aws_subnet.inside[count.index].id
  route_table_id = aws_route_table.inside[count.index].id
}
