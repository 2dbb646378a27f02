"""The network dilemma in plain Python, one agent and one game at a time. It shares only the draws with the engine."""

from collections import Counter

from mas.engine import draws
from mas.rules.maths import exp, log

C, D = 0, 1


def rate_at(rate, round_):
    if not isinstance(rate, dict):
        return rate
    if "decay" in rate:
        return max(rate["start"] * exp((round_ - 1) * log(rate["decay"])), rate.get("min", 0.0))
    if round_ > rate["over"]:
        return rate["end"]
    return rate["start"] + (rate["end"] - rate["start"]) * ((round_ - 1) / rate["over"])


def halves(keys):
    return int(keys[0]) % 2**32, int(keys[0]) >> 32


def choose(q, exploration, round_, key):
    if exploration["kind"] == "boltzmann":
        coldness = 1 / rate_at(exploration["temperature"], round_)
        weights = [exp((value - max(q)) * coldness) for value in q]
    else:
        epsilon = rate_at(exploration["epsilon"], round_)
        weights = [epsilon / 2 + (1 - epsilon) * (value == max(q)) / q.count(max(q)) for value in q]
    return C if draws.draw(*key, round_, draws.CHOICE) / 2**32 * sum(weights) < weights[C] else D


def simulate(scenario, edges, group_of, trial):
    """Returns one trial's metrics over all rounds, and each agent's final Q-values."""
    game = scenario["game"]
    payoff = [[game["R"], game["S"]], [game["T"], game["P"]]]
    lane = draws.subkeys(scenario["seed"], trial)
    agents = sorted({agent for edge in edges for agent in edge})
    q = {agent: list(map(float, group_of[agent]["learner"]["initial"])) for agent in agents}
    counts = Counter()

    def learn(agent, action, met, round_, everyone_cooperated=False):
        learner, shaping = group_of[agent]["learner"], group_of[agent]["shaping"]
        rewards = list(payoff[action])
        if action == C and (everyone_cooperated or shaping["kind"] == "mutual_cooperation"):
            rewards[C] += shaping["bonus"]
        reward = met.count(C) * rewards[C] + met.count(D) * rewards[D]
        reward /= len(met) if scenario["payoffs"] == "mean" else 1
        target = reward + learner["gamma"] * max(q[agent])
        q[agent][action] += rate_at(learner["alpha"], round_) * (target - q[agent][action])
        counts.update(choices=1, cooperation=action == C)

    for round_ in range(1, scenario["rounds"] + 1):
        games = []
        if scenario["schedule"] == "sync":
            keys = {agent: halves(draws.subkeys(lane, agent)) for agent in agents}
            action = {agent: choose(q[agent], group_of[agent]["exploration"], round_, keys[agent]) for agent in agents}
            games = [(action[low], action[high]) for low, high in edges]
            for agent in agents:
                met = [action[low + high - agent] for low, high in edges if agent in (low, high)]
                learn(agent, action[agent], met, round_, D not in action.values())
        else:
            purposes = draws.ORDER, draws.SECOND_ORDER, draws.SIDE, draws.OTHER_SIDE
            first, second, *sides = (draws.draw(*halves(lane), round_, purpose) for purpose in purposes)
            for rank, edge in sorted((draws.rank(number, first, second), edge) for number, edge in enumerate(edges)):
                ends = zip(edge, sides, strict=True)
                games.append([choose(q[end], group_of[end]["exploration"], round_, (rank, side)) for end, side in ends])
                learn(edge[0], games[-1][0], games[-1][1:], round_)
                learn(edge[1], games[-1][1], games[-1][:1], round_)
        mutual, prefer = [sum(actions) == 0 for actions in games], [q[agent][C] >= q[agent][D] for agent in agents]
        counts.update(mutual=sum(mutual), all_mutual=all(mutual), prefer=sum(prefer), all_prefer=all(prefer))
        counts.update(payoff=sum(payoff[mine][theirs] + payoff[theirs][mine] for mine, theirs in games))

    rounds = scenario["rounds"]
    metrics = {
        "cooperation": counts["cooperation"] / counts["choices"],
        "mutual_cooperation": counts["mutual"] / (rounds * len(edges)),
        "all_cooperate": counts["all_mutual"] / rounds,
        "prefer_cooperation": counts["prefer"] / (rounds * len(agents)),
        "all_prefer_cooperation": counts["all_prefer"] / rounds,
        "payoff": counts["payoff"] / (2 * rounds * len(edges)),
    }
    return metrics, q
