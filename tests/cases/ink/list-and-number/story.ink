LIST step = (first)
{step == 1}
